"""The lines of a file in a text format."""

from genredesk.readers import limits
from genredesk.text import decode_text, plain_text


def text_lines(data: bytes) -> list[str]:
    """Lines without their ends, whichever system wrote them."""
    lines = plain_text(decode_text(data)).splitlines()
    limits.LINES.check(len(lines))
    return lines
