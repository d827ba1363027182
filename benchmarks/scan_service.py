"""How soon a file dropped during a scan has its answer, and how long a rescore takes.

python -m benchmarks.scan_service CORPORA
"""

import os
import resource
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from genredesk.jobs.rescore import rescore
from genredesk.jobs.scan.job import Scan
from genredesk.library.catalogue import folders
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading, PieceReading
from genredesk.library.db.connection import Library
from genredesk.library.search import browse
from genredesk.workers.progress import Control

DROPS = 20
RESCORED = 100_000


def drop_during_a_scan(corpora: Path, library: Library) -> None:
    control = Control()
    scan = Scan(library.path, control, nice=True)
    scan.add([corpora / "midi"])
    thread = threading.Thread(target=scan.run)
    thread.start()
    while len(browse.find(library)) < 100:
        time.sleep(0.1)
    waits = []
    for file in sorted((corpora / "sheets").rglob("*.musicxml"))[:DROPS]:
        time.sleep(0.2)
        started = time.monotonic()
        assert scan.add([file]), "the scan ended too soon"
        while not len(folders.ids_at(library, file)):
            time.sleep(0.01)
        waits.append(time.monotonic() - started)
    control.cancel()
    thread.join()
    print(f"a dropped file: median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s")


def rescore_many(library: Library) -> None:
    """The features just scanned, stored again and again as scored by an older model."""
    stock = library.rows(
        "SELECT kind, analysis, packed, own FROM pieces JOIN features USING (id)"
        " JOIN predictions USING (id)"
    )
    writer = Writer(library)
    for start in range(0, RESCORED, 1000):
        readings = []
        for number in range(start, start + 1000):
            kind, analysis, packed, own = stock[number % len(stock)]
            piece = PieceReading(
                kind, analysis=analysis, packed=packed, prediction=own, model="old"
            )
            readings.append(FileReading(f"/music/{start}/{number}.mid".encode(), "", [piece]))
        writer.store(readings)
    print(f"{library.path.stat().st_size / len(browse.find(library)):.0f} bytes a piece")
    started, used = time.monotonic(), processor_seconds()
    count = rescore(library)
    seconds, used = time.monotonic() - started, processor_seconds() - used
    print(f"rescoring {count:,} pieces: {seconds:.1f} s, {used:.1f} s of processor time")


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers, as the command sets it
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library.db")) as library:
        drop_during_a_scan(Path(sys.argv[1]), library)
        print(f"largest worker: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10} MB")
        rescore_many(library)
