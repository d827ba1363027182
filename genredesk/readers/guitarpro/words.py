"""Guitar Pro's marks in lyrics."""

import re


def sung_text(words: str) -> str:
    """Without remarks in brackets, the hyphens between syllables, and the + that joins words."""
    return re.sub(r"\[[^\[\]]*\]|- ?", "", words).replace("+", " ")
