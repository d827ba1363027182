"""The work done in workers: pure functions from files, or stored features, to predictions.

Heavy imports wait until the work is called, since the parent needs only to name it.
"""

import hashlib
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.features.versions import VERSIONS, signature
from genredesk.library.catalogue.scan_results import (
    FileReading,
    PieceReading,
    encode,
    encoded_votes,
)
from genredesk.models.active import ModelChoice
from genredesk.models.prediction import Embedding, Prediction, Reason
from genredesk.stored_paths import to_path
from genredesk.workers.extraction import RECORDING, Source, extracted
from genredesk.workers.pool import WHOLE_BATCH, Heartbeat

if TYPE_CHECKING:
    from genredesk.features.storage import Features
    from genredesk.piece import Piece

Rescored = tuple[str, Embedding | None]  # the encoded prediction, and an embedding if it is new


class Answer(NamedTuple):
    """About one piece, or with no `number` about a file that cannot be read."""

    path: bytes
    number: int | None
    title: str = ""
    artist: str = ""
    kind: str = ""
    prediction: Prediction = Prediction()
    error: str | None = None
    warnings: Sequence[str] = ()
    reasons: Sequence[tuple[str, str, float]] = ()  # view, text and weight


@dataclass(frozen=True)
class Classify:
    """Sources to lists of answers."""

    model: ModelChoice
    explain: bool = False

    def __call__(self, sources: Sequence[Source], heartbeat: Heartbeat) -> list[list[Answer]]:
        classifier = self.model.load()
        files: list[list[Answer]] = []
        evidence: list[Features] = []
        to_explain: dict[int, Piece] = {}  # by place in `evidence`
        for source, found in extracted(sources, heartbeat, baseline=self.model.method == "paper"):
            files.append([])
            if not isinstance(found, UnreadableError):
                for number, (piece, features) in enumerate(found):
                    heartbeat(len(files) - 1)
                    files[-1].append(self._answer(source.path, number, piece))
                    if self.explain:
                        to_explain[len(evidence)] = piece
                    evidence.append(features)
            elif source.named or not isinstance(found, NotMusicError):
                files[-1].append(Answer(source.path, None, error=str(found)))
                evidence.append({})
        heartbeat(WHOLE_BATCH)
        predictions = classifier.predict(evidence)
        reasons: list[list[Reason]] = [[] for _ in evidence]
        for place, piece in to_explain.items():
            from genredesk.workers.explain import reasons_for

            heartbeat(WHOLE_BATCH)
            reasons[place] = reasons_for(piece, evidence[place], predictions[place], classifier)
        results = zip(predictions, reasons, strict=True)
        return [
            [
                answer._replace(prediction=prediction, reasons=[reason[:3] for reason in why])
                for answer, (prediction, why) in zip(file, results, strict=False)
            ]
            for file in files
        ]

    def _answer(self, path: bytes, number: int, piece: "Piece") -> Answer:
        from genredesk.analysis.facets import credits

        return Answer(
            path,
            number,
            credits.find_title(piece),
            credits.find_performer(piece) or piece.album_artist or credits.find_composer(piece),
            str(piece.kind),
            error=piece.error,
            warnings=piece.warnings,
        )


@dataclass(frozen=True)
class Read:
    """Sources to readings for the library. Without `sound`, recordings give only their tags."""

    model: ModelChoice
    sound: bool = True

    def __call__(self, sources: Sequence[Source], heartbeat: Heartbeat) -> list[FileReading]:
        from genredesk.features.storage import pack

        files = []
        to_predict: list[tuple[PieceReading, Features]] = []
        for source, found in extracted(sources, heartbeat, sound=self.sound):
            if isinstance(found, UnreadableError):
                # Trouble with the disk or with permissions may pass with the file unchanged.
                file = unreadable(source, str(found), isinstance(found.__cause__, OSError))
                file.not_music = isinstance(found, NotMusicError)
                file.pieces[0].music_hash = _opening_hash(to_path(source.path))
                files.append(file)
                continue
            files.append(file := FileReading(source.path, source.stamp, []))
            for piece, features in found:
                file.pieces.append(reading := reading_of(source.path, piece))
                if self.sound or piece.kind != RECORDING:
                    reading.analysis = _signature(piece)
                    if not piece.error:
                        reading.fingerprint = _fingerprint(piece)
                        to_predict.append((reading, features))
        heartbeat(WHOLE_BATCH)
        if to_predict:
            classifier = self.model.load()
            predictions = classifier.predict([features for _, features in to_predict])
            for (reading, features), prediction in zip(to_predict, predictions, strict=True):
                reading.packed, reading.prediction = pack(features), encode(prediction)
                reading.model, reading.embedding = classifier.version, prediction.embedding
        return files


@dataclass(frozen=True)
class Rescore:
    """Pairs of an id and packed features to encoded predictions, and embeddings."""

    model: ModelChoice

    def __call__(self, pieces: Sequence[tuple[int, bytes]], heartbeat: Heartbeat) -> list[Rescored]:
        from genredesk.features.storage import unpack

        predictions = self.model.load().predict([unpack(packed) for _, packed in pieces])
        return [(encode(prediction), prediction.embedding) for prediction in predictions]


@dataclass(frozen=True)
class RescoreEmbeddings:
    """Rows of `predictions.embedded` to encoded predictions: far quicker than from features."""

    model: ModelChoice

    def __call__(
        self, pieces: Sequence[tuple[int, str, bytes, str]], heartbeat: Heartbeat
    ) -> list[Rescored]:
        classifier = self.model.load()
        known = [
            (Embedding(classifier.base_version, medium, packed), encoded_votes(own))
            for _, medium, packed, own in pieces
        ]
        return [
            (encode(prediction), None) for prediction in classifier.predict_from_embeddings(known)
        ]


def _fingerprint(piece: "Piece") -> bytes:
    from genredesk.features.fingerprint.extract import fingerprint
    from genredesk.features.fingerprint.storage import pack

    return pack(fingerprint(piece))


def _signature(piece: "Piece") -> str:
    """Names the groups of features that were tried on the piece, whatever they found.

    A file's scores all get the same one, so that any of them can speak for the file.
    """
    from genredesk.features.sound.encoder_install import encoder_installed

    if piece.kind != RECORDING:
        return signature(["score", "lyrics"])
    tried = {"sound": True, "encoder": encoder_installed(), "lyrics": bool(piece.lyrics)}
    return signature(group for group in tried if tried[group])


def unreadable(source: Source, cause: str, try_again: bool) -> FileReading:
    # A new version of any group gives the file another try.
    piece = PieceReading(error=cause, analysis=signature(VERSIONS))
    return FileReading(source.path, "" if try_again else source.stamp, [piece], unreadable=True)


def reading_of(path: bytes, piece: "Piece") -> PieceReading:
    from genredesk.library.fields.registry import read_fields

    fields = read_fields(piece, to_path(path).stem)
    return PieceReading(
        str(fields.pop("kind")),
        fields.pop("title"),
        fields,
        piece.file_genres,
        piece.warnings,
        piece.error,
        _music_hash(path, piece),
        zlib.crc32(piece.lyrics.encode(errors="replace")),
        start=piece.start,
    )


def _music_hash(path: bytes, piece: "Piece") -> bytes | None:
    if piece.kind == RECORDING:
        from genredesk.audiotags.fingerprint import sound_hash

        try:
            whole = bytes.fromhex(sound_hash(to_path(path)))
        except (OSError, UnreadableError):
            return _opening_hash(to_path(path))
        if piece.start is None:
            return whole
        # See identity.music.share_an_image.
        return hashlib.sha256(b"%s %d" % (whole, piece.start * 75)).digest()[:8] + whole[8:]
    content = [array.tobytes() for part in piece.parts for array in (part.onsets, part.pitches)]
    if piece.chords:
        content.append(repr([chord[:3] for chord in piece.chords]).encode())
    return _digest(b"".join(content) or piece.lyrics.encode(errors="replace"))


def _opening_hash(path: Path) -> bytes | None:
    """Lets a decision follow even a file whose music cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return _digest(file.read(1 << 16))
    return None


def _digest(content: bytes) -> bytes | None:
    return hashlib.sha256(content).digest()[:16] if content else None
