"""Times `tag` and `write` beside `beet modify -w`, and beside copying and syncing large files.

python -m benchmarks.write_speed CORPORA_FOLDER SCRATCH_FOLDER

Whole commands are timed, start-up included, and the best of three runs counts.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.results import record
from benchmarks.timing import TOOLS, compile_source, timed
from tests.tagged import retag

BEET = shutil.which("beet") or TOOLS / "beet"
SMALL_FILES = 1000
LARGE_FILES = 40
LARGE_BYTES = 30 << 20
GENRES = ("Bop", "Soul", "Folk")

Seconds = tuple[float, float]  # by the clock, and of processor time


def genredesk(folder: Path) -> Iterator[tuple[Seconds, Seconds, Seconds]]:
    """The seconds of deciding every file, of the write, and of its undo."""
    command = [TOOLS / "genredesk", "--library", folder / "genredesk.db"]
    timed(*command, "scan", folder / "music")
    for genre in GENRES:
        tag = timed(*command, "tag", folder / "music", "--genre", genre)
        yield tag, timed(*command, "write", "--mode", "replace"), timed(*command, "undo")


def beets(folder: Path) -> Iterator[Seconds]:
    os.environ["BEETSDIR"] = str(folder)
    (folder / "config.yaml").write_text("import:\n  duplicate_action: keep\n")
    shutil.copytree(folder / "music", folder / "theirs")
    timed(BEET, "import", "-A", "-C", "-W", folder / "theirs")
    for genre in GENRES:
        yield timed(BEET, "modify", "-y", "-w", "-M", f"genres={genre}")


def copying(folder: Path) -> Iterator[Seconds]:
    for _ in GENRES:
        shutil.rmtree(folder / "copy", ignore_errors=True)
        yield timed("sh", "-c", 'cp -r "$0/music" "$0/copy" && sync', folder)


def compare(
    work: str, folder: Path, peer: Callable[[Path], Iterator[Seconds]]
) -> Iterator[tuple[str, ...]]:
    runs = list(zip(genredesk(folder), peer(folder), strict=True))
    for place, measure in enumerate(["clock", "processor"]):
        tag, write, undo = (min(ours[step][place] for ours, _ in runs) for step in range(3))
        theirs = min(theirs[place] for _, theirs in runs)
        seconds = (f"{one:.2f} s" for one in (theirs, tag, write, undo))
        ratios = (f"{theirs / ours:.2f}" for ours in (write, tag + write))
        yield work, peer.__name__, measure, *seconds, *ratios


def main(corpora: Path, scratch: Path) -> None:
    compile_source()
    samples = corpora / "formats" / "audio" / "mediafile"
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for number in range(SMALL_FILES):
            sample = samples / f"full.{('mp3', 'flac', 'm4a', 'ogg')[number % 4]}"
            path = Path(folder, "music", str(number // 10), f"{number}{sample.suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            retag(shutil.copyfile(sample, path), title=str(number), artist=str(number // 10))
        rows = list(compare(f"{SMALL_FILES:,} small files", Path(folder), beets))
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        Path(folder, "music").mkdir()
        for number in range(LARGE_FILES):
            sample = samples / f"full.{('mp3', 'flac')[number % 2]}"
            data = sample.read_bytes() + os.urandom(LARGE_BYTES)
            Path(folder, "music", f"{number}{sample.suffix}").write_bytes(data)
        rows += compare(f"{LARGE_FILES} files of 30 MB", Path(folder), copying)
    steps = "`tag`", "`write`", "`undo`", "peer / write", "peer / both"
    record("write-speed", ("work", "peer", "time by", "the peer", *steps), rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
