"""Turns labelled corpora into examples, reading their files on every core."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from genredesk.analysis.pipeline import analyse
from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.features.extract import extract
from genredesk.features.lyrics import lyrics_features
from genredesk.features.score.extract import score_features
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.piece import Kind, Piece
from genredesk.readers import read_pieces
from genredesk.taxonomy.tree import Taxonomy
from genredesk.training.augment import augmented
from genredesk.training.cache import FeatureCache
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
    taxonomy: Taxonomy | None = None,
    cache: Path | None = None,
    jobs: int | None = None,
    on_progress: OnProgress | None = None,
) -> Corpus:
    """A manifest is a CSV file that lists pieces, or a JSON Lines file of lyrics.

    `for_training` adds the derived examples. `cache` is a folder that keeps features between runs.
    """
    corpus = Corpus([], [])
    entries: list[Entry] = []
    for manifest in manifests:
        if manifest.suffix.lower() == ".jsonl":
            from genredesk.training.lyrics_examples import lyrics_examples

            corpus.examples.extend(lyrics_examples(manifest, taxonomy))
        else:
            entries += read_manifest(manifest, taxonomy)
    kept = FeatureCache(cache, for_training) if cache else None
    results: dict[Entry, Any] = {e: found for e in entries if kept and (found := kept.get(e))}
    reporter = ProgressReporter(on_progress)
    with Pool(jobs) as pool:
        pool.submit(_Reading(for_training, kept), [e for e in entries if e not in results])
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
            Example(features, *about, place > 0, entry.weight, entry.path)
            for place, features in enumerate(result)
        )
    return corpus


@dataclass(frozen=True)
class _Reading:
    for_training: bool
    cache: FeatureCache | None

    def __call__(
        self, entries: Sequence[Entry], heartbeat: Heartbeat
    ) -> list[list[Features] | Failure]:
        results: list[list[Features] | Failure] = []
        for index, entry in enumerate(entries):
            heartbeat(index)
            try:
                results.append(self._features(entry))
            except GenreDeskError as error:
                results.append(Failure(entry.path, str(error)))
        return results

    def _features(self, entry: Entry) -> list[Features]:
        pieces = read_pieces(entry.path, sound=not self.for_training)
        if entry.piece >= len(pieces):
            raise UnreadableError(f"it has no piece {entry.piece}")
        piece = pieces[entry.piece]
        if piece.error:
            raise UnreadableError(piece.error)
        variants = self._variants(entry, piece)
        if self.cache:
            self.cache.put(entry, variants, is_recording=piece.kind == Kind.RECORDING)
        return variants

    def _variants(self, entry: Entry, piece: Piece) -> list[Features]:
        """The piece's own features, then those of the examples derived from it."""
        if piece.kind == Kind.RECORDING and self.for_training:
            from genredesk.training.recording_examples import recording_variants

            return recording_variants(entry.path)
        if piece.kind == Kind.LYRICS or not self.for_training:
            return [extract(piece)]
        analysis = analyse(piece)
        random = np.random.default_rng(zlib.crc32(f"{entry.group}/{entry.path.name}".encode()))
        derived = map(score_features, augmented(piece, analysis, random))
        own = score_features(piece, analysis)
        return [own and own | lyrics_features(piece.lyrics), *filter(None, derived)]
