"""Lyrics in .lrc and .txt files, named outright or lying beside a piece."""

import os
import re
from pathlib import Path

from genredesk.errors import UnreadableError
from genredesk.piece import Kind, Piece
from genredesk.readers import limits, registry
from genredesk.text import decode_text, plain_text

_HEADER = re.compile(r"^[ \t]*\[([a-zA-Z#]{1,12}):([^\n]{0,500})\][ \t]*$", re.MULTILINE)
_TIME_STAMP = re.compile(r"[\[<]\d{1,3}:\d{1,2}(?:[.:,]\d{1,3}){0,2}[\]>]")


def read(data: bytes) -> list[Piece]:
    text = decode_text(data)
    if not text:
        raise UnreadableError("not text")
    headers = {name.lower(): value.strip() for name, value in _HEADER.findall(_lines(text))}
    return [
        Piece(
            Kind.LYRICS,
            title=headers.get("ti", ""),
            performer=headers.get("ar", ""),
            composer=headers.get("au", ""),
            album=headers.get("al", ""),
            lyrics=sung_words(text),
        )
    ]


def sung_words(text: str) -> str:
    """The text without LRC headers and time stamps, which tags carry too."""
    bare = _TIME_STAMP.sub("", _HEADER.sub("", _lines(text)))
    return "\n".join(" ".join(line.split()) for line in bare.split("\n")).strip()


def _lines(text: str) -> str:
    return plain_text("\n".join(text.splitlines()))


def lyrics_beside(path: Path) -> str:
    """The words of the .lrc or .txt file with this file's name, or "" if there is none."""
    stem = os.fspath(path).removesuffix(path.suffix)
    for extension in (".lrc", ".LRC", ".txt", ".TXT"):
        beside = stem + extension
        # Most pieces have no lyrics, and this is the quickest way to be told so.
        if os.access(beside, os.R_OK) and Path(beside).is_file() and extension != path.suffix:
            try:
                with Path(beside).open("rb") as file:
                    data = file.read(limits.TEXT_BYTES.most + 1)
                limits.TEXT_BYTES.check(len(data))
                is_score = registry.by_text(data[: registry.HEAD_BYTES])
                if not is_score and (words := read(data)[0].lyrics):
                    return words
            except (OSError, UnreadableError):
                continue  # the piece itself is still good
    return ""
