"""Finds the performers and composers that a text names."""

from functools import lru_cache

from genredesk.names.spelling import spelling_key


@lru_cache(maxsize=1 << 16)
def name_key(text: str) -> str:
    """One key for all spellings of a name, and "" for a text that names nobody."""
    return spelling_key(text)
