"""Times the readers on inputs past their limits, and on awkward ones within them (Linux only).

    python -m benchmarks.reader_limits

Each input is read in a process of its own, under a 1 GB cap on memory.
"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

from genredesk.errors import UnreadableError
from genredesk.readers import read_pieces
from tests.readers import one_tune
from tests.readers.oversized import NOTE, OVERSIZED, abc, ireal, mei, musicxml, write

AWKWARD = {
    "nodes.musicxml": lambda: musicxml("<a>x</a>y" * 1_990_000),
    "notes.musicxml": lambda: musicxml(NOTE * 190_000),
    "nested.musicxml": lambda: musicxml(
        "<harmony>" * 200 + "<a/>" * 1_000_000 + "</harmony>" * 200
    ),
    "nested.mei": lambda: mei("<note>" * 200 + "<accid/>" * 1_000_000 + "</note>" * 200),
    "notes.abc": lambda: abc("C" * 249_000),
    "chord.abc": lambda: abc("[" + "C" * 200 + "]" + "-" * 240_000),
    "brackets.abc": lambda: abc("[K:" * 80_000),
    "quotes.abc": lambda: abc('"' + '\\"' * 120_000),
    "book.abc": lambda: one_tune.ABC * 29_000,
    "legacy.abc": lambda: abc("C\n" + ("%" + "é" * 60 + "\n") * 250_000).encode("cp1252"),
    "notes.krn": lambda: "**kern\t**kern\n" + "64c\t64d\n" * 490_000,
    "brackets.cho": lambda: "[" * 120_000 + "<a" * 60_000,
    "directive.cho": lambda: "{" + "a-" * 120_000 + "}",
    "brackets.txt": lambda: ireal("(<" * 120_000),
    "signs.txt": lambda: "X:1\n" * 2000 + "[C]a[C]a[C]a[[" * 500 + ("C " * 20 + "x\n") * 400,
}


def time_reading(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    started = time.process_time()
    try:
        result = f"read {len(read_pieces(path))}"
    except UnreadableError as error:
        result = str(error)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{path.name:18}{time.process_time() - started:6.2f} s {megabytes:5.0f} MB  {result:.80}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, *_, make in [*OVERSIZED, *AWKWARD.items()]:
            path = write(Path(folder, name), make)
            reader = multiprocessing.Process(target=time_reading, args=(path,))
            reader.start()
            reader.join()
            path.unlink()


if __name__ == "__main__":
    main()
