"""Fits the maps that carry an earlier release's personal models over to the present features.

python -m tools.embedding_maps OLD_LIBRARY...

Scan a few thousand varied scores, recordings and lyrics with the earlier release, into one
library without the audio encoder and into another with it. Then run this, with the encoder
installed. It reads those files again, and writes resources/embedding_maps.
"""

import argparse
import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from genredesk.features.extract import extract
from genredesk.features.storage import Features
from genredesk.models.active import ModelChoice
from genredesk.models.media import MEDIA
from genredesk.models.personal.embedding_map import EmbeddingMap, map_file
from genredesk.models.reference_set import Embeddings, measurements
from genredesk.readers import read_pieces

LEAST_PIECES = 500


def fit_maps(release: str, source: str, old: Sequence[bytes], pieces: Sequence[Features]) -> None:
    """From one medium's packed embeddings to each medium that could now classify those pieces."""
    bundled = ModelChoice().load()
    for target, medium in MEDIA.items():
        if source not in (target, medium.supersedes) and MEDIA[source].supersedes != target:
            continue
        others = {one.requires for one in MEDIA.values() if one.supersedes == target}
        shown = [{k: v for k, v in piece.items() if k not in others} for piece in pieces]
        embedded = [prediction.embedding for prediction in bundled.predict(shown)]
        packed = {row: e.packed for row, e in enumerate(embedded) if e and e.medium == target}
        if len(packed) < LEAST_PIECES:
            raise SystemExit(f"Only {len(packed)} pieces lead from {source} to {target}")
        reference, new = bundled.reference_set(target), Embeddings.unpack([*packed.values()])
        inputs = Embeddings.unpack([old[row] for row in packed])
        measured = measurements(target, [shown[row] for row in packed])
        test = np.arange(len(packed)) % 5 == 0
        trial, whole = (
            EmbeddingMap.fit(
                inputs.take(rows),
                target,
                measured[rows],
                new.probabilities[rows],
                reference.classes,
            )
            for rows in (np.flatnonzero(~test), np.arange(len(packed)))
        )
        wanted = reference.coordinates(new)[test]
        errors = reference.coordinates(trial.apply(inputs, reference))[test] - wanted
        explained = 1 - (errors**2).mean(axis=0).sum() / wanted.var(axis=0).sum()
        print(
            f"{source} to {target}: {len(packed):,} pieces, R² {explained:.2f} on a fifth left out"
        )
        file = map_file(release, source, target)
        file.parent.mkdir(exist_ok=True)
        np.savez_compressed(file, allow_pickle=False, **whole.state())


@cache
def _features(path: bytes, number: int) -> Features:
    return extract(read_pieces(Path(os.fsdecode(path)))[number])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", type=Path)
    found: dict[tuple[str, str], dict[tuple[bytes, int], bytes]] = defaultdict(dict)
    for library in parser.parse_args().libraries:
        with closing(sqlite3.connect(library)) as connection:
            for release, medium, folder, name, number, packed in connection.execute(
                "SELECT model, medium, path, name, number, packed FROM portraits"
                " JOIN pieces p USING (id) JOIN folders f ON f.id = p.folder_id"
            ):
                found[release, medium][folder + name, number] = packed
    for (release, medium), old in found.items():
        fit_maps(release, medium, [*old.values()], [_features(*place) for place in old])


if __name__ == "__main__":
    main()
