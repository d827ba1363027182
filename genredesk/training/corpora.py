"""Turns labelled corpora into examples, reading their files on every core."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genredesk.analysis.pipeline import analyse
from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.features.extract import extract
from genredesk.features.score.extract import score_features
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.piece import Kind
from genredesk.readers import read_pieces
from genredesk.training.augment import augmented
from genredesk.training.manifests import Entry, read_manifest
from genredesk.workers.pool import Heartbeat, Pool, WorkerFailure
from genredesk.workers.progress import Failure, OnProgress, ProgressReporter


class Corpus(NamedTuple):
    examples: list[Example]
    failures: list[Failure]


def read_corpora(
    manifests: Sequence[Path],
    *,
    for_training: bool,
    jobs: int | None = None,
    on_progress: OnProgress | None = None,
) -> Corpus:
    """A manifest is a CSV file that lists pieces, or a JSON Lines file of lyrics."""
    corpus = Corpus([], [])
    entries: list[Entry] = []
    for manifest in manifests:
        if manifest.suffix.lower() == ".jsonl":
            from genredesk.training.lyrics_examples import lyrics_examples

            corpus.examples.extend(lyrics_examples(manifest))
        else:
            entries += read_manifest(manifest)
    results, reporter = {}, ProgressReporter(on_progress)
    with Pool(jobs) as pool:
        pool.submit(_Reading(for_training), entries)
        while pool.unfinished:
            results.update({done.item: done.result for done in pool.collect(0.2)})
            reporter.report("Reading", len(entries) - pool.unfinished, len(entries))
    for entry in entries:
        result = results[entry]
        if isinstance(result, WorkerFailure | Failure):
            corpus.failures.append(Failure(entry.path, result.cause))
            continue
        about = entry.label, entry.group, entry.source, entry.corpus, entry.tune
        corpus.examples.extend(
            Example(features, *about, derived=place > 0) for place, features in enumerate(result)
        )
    return corpus


@dataclass(frozen=True)
class _Reading:
    for_training: bool

    def __call__(self, entries: Sequence[Entry], beat: Heartbeat) -> list[list[Features] | Failure]:
        results: list[list[Features] | Failure] = []
        for index, entry in enumerate(entries):
            beat(index)
            try:
                results.append(self._features(entry))
            except GenreDeskError as error:
                results.append(Failure(entry.path, str(error)))
        return results

    def _features(self, entry: Entry) -> list[Features]:
        """The piece's own features, then those of the examples derived from it."""
        pieces = read_pieces(entry.path, sound=not self.for_training)
        if entry.piece >= len(pieces):
            raise UnreadableError(f"it has no piece {entry.piece}")
        piece = pieces[entry.piece]
        if piece.error:
            raise UnreadableError(piece.error)
        if piece.kind == Kind.RECORDING and self.for_training:
            from genredesk.training.recording_examples import recording_variants

            return recording_variants(entry.path, True)
        if piece.kind == Kind.LYRICS or not self.for_training:
            return [extract(piece)]
        # A score's lyrics are left out: the lyrics model learns from a corpus of its own.
        analysis = analyse(piece)
        random = np.random.default_rng(zlib.crc32(f"{entry.group}/{entry.path.name}".encode()))
        derived = map(score_features, augmented(piece, analysis, random))
        return [score_features(piece, analysis), *filter(None, derived)]
