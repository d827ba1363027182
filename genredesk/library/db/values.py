"""How text and lists are spelled in the library's columns."""

import json
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from genredesk.folding import fold as fold
from genredesk.folding import storable as storable

Ids = Iterable[int] | NDArray[np.int64]

IN_IDS = "IN (SELECT value FROM json_each(?))"  # takes the value of id_list

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def id_list(ids: Ids) -> str:
    return json.dumps(ids.tolist() if isinstance(ids, np.ndarray) else [int(id) for id in ids])


def text_list(texts: Iterable[str]) -> str:
    return _ENCODER.encode(stored) if (stored := [storable(text) for text in texts]) else "[]"


def join_slugs(slugs: Iterable[str]) -> str:
    joined = ",".join(dict.fromkeys(slugs))
    return f",{joined}," if joined else ""


def split_slugs(joined: str) -> tuple[str, ...]:
    return tuple(joined.split(",")[1:-1])


def covers(joined: str, wanted: str) -> bool:
    return all(f",{slug}," in joined for slug in split_slugs(wanted))
