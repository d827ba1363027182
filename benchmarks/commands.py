"""Times every command, whole, on a small and a large input.

python -m benchmarks.commands CORPORA SCRATCH [PIECES ...]
"""

import os
import shlex
import sys
from contextlib import chdir
from pathlib import Path

from benchmarks.collection import collection
from benchmarks.results import record
from benchmarks.timing import TOOLS, compile_source, timed

# In this order, each has something to do, and the files end as they began.
ON_A_LIBRARY = """
scan
list --count
list --limit 20 --sort confidence
list "artist:'Artist 1'"
list
list --json
genres
threshold 0.8
groups --limit 20
genres tags
list list:copies
list key:Gm year:<1970
correct "music/Artist 0" --year 1969
backups make
tag "music/Artist 0/Album 0/Song 0.mp3" --genre soul
accept --dry-run
accept --min-confidence 0.6
undo
retrain --switch
models
models export own.gdmodel
models use bundled
models import own.gdmodel --no-switch
tag music --add --tag seen
tag music --genre soul
genres add Morna
genres rename soul Motown
genres move soul jazz
genres merge soul pop
history
export all.csv
export all.jsonl
export all.m3u8
export all.mrc
tag music --clear
import all.csv
write --dry-run
write
undo
remove --folder music
undo
relocate music elsewhere
"""


def seconds(*arguments: str | Path, library: str | Path = "none.db") -> float:
    return timed(TOOLS / "genredesk", "--library", library, *arguments)[0]


def on_a_library(corpora: Path, folder: Path, count: int) -> list[float]:
    library = collection(corpora, folder, count)
    times = []
    with chdir(folder):
        for line in ON_A_LIBRARY.strip().splitlines():
            if line.startswith("relocate"):
                Path("music").rename("elsewhere")
            times.append(seconds(*shlex.split(line), library=library))
            print(f"{count:,} pieces: {times[-1]:7.2f} s  {line}", flush=True)
        Path("elsewhere").rename("music")
    return times


def on_libraries(corpora: Path, scratch: Path, counts: list[int]) -> None:
    """Records the commands that take over a second."""
    times = [on_a_library(corpora, scratch / f"collection-{n}", n) for n in counts]
    lines = zip(ON_A_LIBRARY.strip().splitlines(), *times, strict=True)
    rows = [[f"`{line}`", *(f"{t:.1f} s" for t in ts)] for line, *ts in lines if max(ts) > 1]
    record("commands", ["in this order", *(f"{count:,} pieces" for count in counts)], rows)


def on_files(corpora: Path) -> None:
    midi = sorted((corpora / "midi").glob("*/*/*.mid"))[::3][:1000]
    rows = [
        [f"`{line}`", *(f"{seconds(*line.split(), *files):.2f} s" for files in (midi[:1], midi))]
        for line in ("words", "classify", "classify --explain", "classify --method paper")
    ]
    record("midi-commands", ["on MIDI files", "one", f"{len(midi):,}"], rows)


if __name__ == "__main__":
    corpora, scratch = (Path(name).resolve() for name in sys.argv[1:3])
    os.environ["GENREDESK_DATA"] = str(scratch / "data")
    compile_source()
    on_files(corpora)
    on_libraries(corpora, scratch, [int(count) for count in sys.argv[3:] or ["200", "100000"]])
