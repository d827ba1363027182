"""What a worker hands to the library about a file. Workers import this, and no more of it."""

import json
from dataclasses import dataclass, field
from typing import Any

from genredesk.models.prediction import Embedding, Prediction, Vote


@dataclass(slots=True)
class PieceReading:
    kind: str = ""
    title: str = ""
    fields: dict[str, Any] = field(default_factory=dict)  # the others of library.fields.registry
    file_genres: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    music_hash: bytes | None = None  # leaves the tags out
    lyrics_hash: int = 0
    analysis: str = ""  # the version of its features; empty if only the tags were read
    packed: bytes | None = None
    prediction: str | None = None  # encoded
    embedding: Embedding | None = None
    model: str = ""
    fingerprint: bytes = b""  # packed; empty if only the tags were read
    start: float | None = None  # seconds into a disc image


@dataclass(slots=True)
class FileReading:
    path: bytes
    stamp: str  # as it was before reading; empty if the file is worth another try
    pieces: list[PieceReading]  # just one, with the cause, if the whole file is unreadable
    unreadable: bool = False
    not_music: bool = False


def encode(prediction: Prediction) -> str:
    votes = {
        view: [vote.answer, round(vote.confidence, 4)] for view, vote in prediction.votes.items()
    }
    probabilities = {slug: round(p * 1e6) / 1e6 for slug, p in prediction.by_node.items()}
    return json.dumps([prediction.genre, probabilities, votes], separators=(",", ":"))


def encoded_votes(encoded: str) -> dict[str, Vote]:
    return {view: Vote(*vote) for view, vote in json.loads(encoded)[2].items()}
