"""Times retraining on 1,000 decisions, and rescoring a large library with the result.

python -m benchmarks.retraining_speed CORPORA SCRATCH [--pieces 100000]

The library is 2,000 real MIDI files, stored over and over under other names and albums.
"""

import argparse
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from genredesk.jobs.retrain import model_store
from genredesk.jobs.retrain.job import retrain
from genredesk.jobs.similar import more_like
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.models.active import BUNDLED, ModelChoice
from genredesk.stored_paths import absolute
from genredesk.training.manifests import read_manifest
from tests.styled_tunes import read_all

DECISIONS, FILES = 1000, 2000


@contextmanager
def timed(what: str) -> Iterator[None]:
    before, started = os.times(), time.perf_counter()
    yield
    own, own_system, workers, workers_system = map(float.__sub__, os.times()[:4], before[:4])
    print(
        f"{what}: {time.perf_counter() - started:.1f} s; CPU {own + own_system:.1f} s here"
        f" and {workers + workers_system:.1f} s in workers",
        flush=True,
    )


def stock(library: Library, corpora: Path, count: int) -> None:
    entries = random.Random(0).sample(read_manifest(corpora / "midi" / "manifest.csv"), FILES)
    readings = read_all(ModelChoice(), [entry.path for entry in entries])
    for start in range(0, count, FILES):
        Writer(library).store(
            FileReading(
                absolute(library.path.parent / f"{place // 10}" / f"{place}.mid"),
                "stamp",
                [
                    replace(
                        reading.pieces[0],
                        fields={
                            "performer": f"{entry.group} {start}",
                            "album": f"Album {place // 10}",
                        },
                        music_hash=place.to_bytes(16),
                    )
                ],
            )
            for place, (entry, reading) in enumerate(zip(entries, readings, strict=True), start)
        )
    names = ("Ceilidh" if e.label == "celtic" else e.label for e in entries[:DECISIONS])
    chosen = zip(browse.find(library).tolist(), names, strict=False)
    decisions.assign(library, {id: Decision([name]) for id, name in chosen}, Origin.SET, "Decide")
    suggestions.refresh(library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--pieces", type=int, default=100_000)
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers, as the command sets it
    with Library(arguments.scratch / f"{arguments.pieces}.db") as library:
        if not len(browse.find(library)):
            stock(library, arguments.corpora, arguments.pieces)
        model_store.switch(library, BUNDLED)
        with timed(f"Retraining on {DECISIONS:,} decisions"):
            retrained = retrain(library, switch=False)
        with timed(f"Rescoring {arguments.pieces:,} pieces"):
            model_store.switch(library, retrained.number)
        with timed("Retraining again, measured against that model"):
            retrain(library, switch=False)
        with timed("More like this"):
            more_like(library, [1])


if __name__ == "__main__":
    main()
