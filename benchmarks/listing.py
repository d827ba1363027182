"""How soon a folder of tagged recordings has suggestions by name, and what a reshuffle costs.

    python -m benchmarks.listing SCRATCH [FILES]

The files are one-second MP3s with six tags each: ten to an album, five albums to an artist.
"""

import io
import random
import shutil
import sys
from pathlib import Path

from mutagen import id3

from benchmarks.results import record
from benchmarks.timing import compile_source, timed
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.search import browse
from tests.tagged import encoded

GENRES = ("Rock", "Jazz", "Pop", "Blues")


def make(music: Path, count: int) -> None:
    sound, rng = encoded("mp3", seconds=1.0), random.Random(0)
    for number in range(count):
        texts = {
            "TPE1": f"Artist Name{number // 50}",
            "TALB": f"Record {number // 10}",
            "TIT2": f"Song {number}",
            "TCON": GENRES[number // 50 % len(GENRES)],
            "TRCK": str(number % 10 + 1),
            "TDRC": "1999",
        }
        tag, saved = id3.ID3(), io.BytesIO()
        for name, text in texts.items():
            tag.add(id3.Frames[name](encoding=3, text=text))
        tag.save(saved)
        path = music / texts["TPE1"] / texts["TALB"] / f"{texts['TIT2']}.mp3"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(saved.getvalue() + sound[:-40] + rng.randbytes(40))


def main(scratch: Path, count: int) -> None:
    scratch.mkdir(parents=True)
    music, path = scratch / "music", scratch / "library.db"
    make(music / "inbox", count)
    compile_source()
    rows = []

    def scan(work: str) -> None:
        command = sys.executable, "-m", "genredesk", "--library", path, "scan", "--tags-only", music
        rows.append([work, *(f"{seconds:.1f} s" for seconds in timed(*command))])

    scan(f"{count:,} new files, to suggestions by name")
    with Library(path) as library:
        assert len(browse.find(library, "confidence:>0")) == count
        decisions.decide(library, browse.find(library), ["folk"])
    scan("nothing changed")
    (music / "inbox").rename(music / "moved")
    scan("all moved")
    shutil.copytree(music / "moved", music / "copy")
    scan("all copied, and grouped as copies")
    shutil.rmtree(music / "moved")
    scan("the originals deleted, and their decisions handed over")
    with Library(path) as library:
        assert len(browse.find(library, "decided:folk ^list:offline")) == count
    record("listing", ["`scan --tags-only`", "by the clock", "processor time"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20_000)
