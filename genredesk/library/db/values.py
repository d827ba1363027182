"""How text and lists are spelled in the library's columns."""

import json
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Ids = Iterable[int] | NDArray[np.int64]

IN_IDS = "IN (SELECT value FROM json_each(?))"  # takes the value of id_list

_ACCENTS = re.compile("[\u0300-\u036f]")


def storable(text: str) -> str:
    """Text without the lone surrogates that a legacy name leaves, and SQLite refuses."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


def fold(text: str) -> str:
    """Text as it is searched and sorted: composed, without case or accents."""
    if text.isascii():
        return text.lower().replace("\0", " ")
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", storable(text))).casefold()
    return unicodedata.normalize("NFC", plain)


def id_list(ids: Ids) -> str:
    return json.dumps(ids.tolist() if isinstance(ids, np.ndarray) else [int(id) for id in ids])


def text_list(texts: Iterable[str]) -> str:
    return json.dumps([storable(text) for text in texts], ensure_ascii=False)


def join_slugs(slugs: Iterable[str]) -> str:
    joined = ",".join(dict.fromkeys(slugs))
    return f",{joined}," if joined else ""


def split_slugs(joined: str) -> tuple[str, ...]:
    return tuple(joined.split(",")[1:-1])


def covers(joined: str, wanted: str) -> bool:
    return all(f",{slug}," in joined for slug in split_slugs(wanted))
