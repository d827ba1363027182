"""What the genre tags of one file mean among a library's genres."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import genres_meant, is_junk


class TagMeaning(NamedTuple):
    """Nodes by slug, in their present form."""

    in_file: list[str]
    tagged: list[str]  # less what GenreDesk wrote from its own suggestion, which is no one's tag
    implied: list[str]  # those, with every node above them
    written: list[str]  # decisions that need not be written to the file
    has_unknown: bool


def tag_meaning(texts: Sequence[str], suggested: Sequence[str], state: GenreState) -> TagMeaning:
    meant = {text: genres_meant(text, state.taggable) for text in texts}
    tagged = [state.current(s) for text in texts if text not in suggested for s in meant[text]]
    return TagMeaning(
        [state.current(slug) for slugs in meant.values() for slug in slugs],
        tagged,
        [above for slug in tagged for above in state.taxonomy.lineage(slug)],
        [
            one
            for text, slugs in meant.items()
            for slug in slugs
            for one in (slug, state.taggable.genre_of(slug))
            if is_present_name(text, one, state)
        ],
        any(not (slugs or text in suggested or is_junk(text)) for text, slugs in meant.items()),
    )


def is_present_name(text: str, slug: str, state: GenreState) -> bool:
    """Whether a tag that means this node is still a way to say so in this library.

    Any spelling will do for a bundled name. A name that the person chose must be there itself.
    """
    if slug in state.merged_into:
        return False
    if state.has_bundled_name(slug):
        return True
    name = re.escape(state.all.name(slug).casefold())
    return bool(re.search(rf"(^|[^\w\s-])\s*{name}\s*($|[^\w\s-])", text.casefold()))
