"""Times every command, whole, on a small and a large input.

python -m benchmarks.commands CORPORA SCRATCH [PIECES ...]
"""

import os
import shlex
import sys
from pathlib import Path

from benchmarks.collection import collection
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
tag "music/Artist 0/Album 0/Song 0.mp3" --genre soul
accept --dry-run
accept --min-confidence 0.6
undo
retrain
models
models export own.gdmodel
models use bundled
models import own.gdmodel --no-switch
tag music --add --tag seen
tag music --genre soul
genres add Fado
genres rename soul Motown
genres move soul jazz
genres merge soul pop
history
export all.csv
export all.jsonl
export all.m3u8
export all.xml
tag music --clear
import all.csv
write --dry-run
write
undo
remove --folder music
undo
relocate music elsewhere
"""


def run(*arguments: str | Path, library: str | Path = "none.db") -> str:
    seconds, _ = timed(TOOLS / "genredesk", "--library", library, *arguments)
    return f"{seconds:7.2f} s"


def on_a_library(corpora: Path, folder: Path, count: int) -> None:
    print(f"a library of {count:,} recordings")
    library = collection(corpora, folder, count)
    os.chdir(folder)
    for line in ON_A_LIBRARY.strip().splitlines():
        if line.startswith("relocate"):
            Path("music").rename("elsewhere")
        print(run(*shlex.split(line), library=library), line, flush=True)
    Path("elsewhere").rename("music")


def on_files(corpora: Path) -> None:
    midi, manifest = sorted((corpora / "midi").rglob("*.mid")), corpora / "midi" / "manifest.csv"
    for label, arguments in {
        "words, one file": ["words", midi[0]],
        "words, 1,000 files": ["words", *midi[:1000]],
        "classify --explain, one file": ["classify", "--explain", midi[0]],
        "classify --explain, 1,000 files": ["classify", "--explain", *midi[:1000]],
        "classify --method paper, 1,000 files": ["classify", "--method", "paper", *midi[:1000]],
        "encoder": ["encoder"],
        "evaluate, the midi corpus": ["evaluate", manifest],
        "train, the midi corpus": ["train", manifest, "--out", "trained"],
    }.items():
        print(run(*arguments), label, flush=True)


if __name__ == "__main__":
    corpora, scratch = (Path(name).resolve() for name in sys.argv[1:3])
    os.environ["GENREDESK_DATA"] = str(scratch / "data")
    compile_source()
    for count in map(int, sys.argv[3:] or ["200", "100000"]):
        on_a_library(corpora, scratch / f"collection-{count}", count)
    if not sys.argv[3:]:
        on_files(corpora)
