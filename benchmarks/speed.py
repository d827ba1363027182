"""Times GenreDesk beside its peers, on the same files in the same run, and records the ratios.

python -m benchmarks.speed CORPORA SCRATCH ENCODER_WHEEL [WORK...]

Whole commands are timed, start-up included. For the ratio both sides are pinned to one core.
"""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import results, write_speed
from benchmarks.timing import TOOLS, compile_source, timed
from tests.tagged import retag

CLIPS = 300
LISTED_FILES = 10_000
LIBRARY_SIZE = 20_000
WHOLE_TRACK_BYTES = 2_000_000
GENREDESK = TOOLS / "genredesk"
HEADINGS = ("work", "peer", "its time", "GenreDesk", "times faster")
CD_QUALITY = ("-ar", "44100", "-ac", "2", "-b:a", "192k")
LOW_RATE = ("-ar", "22050", "-ac", "1", "-b:a", "32k")


def seconds(*command: str | Path) -> float:
    return timed(*command)[0]


@contextmanager
def one_core() -> Iterator[None]:
    """Commands started within inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def listed(corpus: Path) -> list[Path]:
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        return [corpus / row["path"] for row in csv.DictReader(file)]


def gathered(folder: Path, paths: Sequence[Path]) -> Path:
    folder.mkdir()
    for number, path in enumerate(paths):
        shutil.copyfile(path, folder / f"{number}{path.suffix}")
    return folder


def whole_tracks(corpora: Path) -> list[Path]:
    return [p for p in listed(corpora / "recordings") if p.stat().st_size > WHOLE_TRACK_BYTES]


def half_minutes(corpora: Path, folder: Path, options: Sequence[str]) -> Path:
    """Ten tracks are encoded, and copied to make up the count."""
    tracks, masters = whole_tracks(corpora), []
    for number, track in enumerate(tracks[:: len(tracks) // 10][:10]):
        masters.append(folder.with_name(f"{folder.name}-{number}.mp3"))
        cut = ["-ss", "15", "-i", track, "-t", "30", "-vn", "-map_metadata", "-1"]
        subprocess.run(["ffmpeg", "-v", "error", *cut, *options, masters[-1]], check=True)
    return gathered(folder, [masters[number % len(masters)] for number in range(CLIPS)])


def show(work: str, peer: str, theirs: float, ours: float) -> None:
    """Replaces the row of this work, so that works can be timed one at a time."""
    row = [work, peer, f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}"]
    headings, *rows = results.load()["peers"]
    by_work = {one[0]: one for one in rows if tuple(headings) == HEADINGS} | {work: row}
    results.record("peers", HEADINGS, by_work.values())


def race(work: str, peer: str, folder: Path, theirs: float | None = None) -> float:
    """A shared machine's speed drifts, so our short runs are taken on both sides of the peer's."""
    with one_core():
        alone = [seconds(GENREDESK, "classify", "--jobs", "1", folder) for _ in range(2)]
        theirs = theirs or seconds(sys.executable, "-m", "benchmarks.peers", peer, folder)
        alone.append(seconds(GENREDESK, "classify", "--jobs", "1", folder))
    work = f"`classify` {len(list(folder.iterdir())):,} {work}"
    show(work, peer, theirs, statistics.median(alone))
    return theirs


def midi(corpora: Path, scratch: Path, _: Path) -> None:
    race("MIDI files", "mido", gathered(scratch / "midi", listed(corpora / "midi")))


def scores(corpora: Path, scratch: Path, _: Path) -> None:
    musicxml = [path for path in listed(corpora / "sheets") if path.suffix in (".musicxml", ".mxl")]
    race("MusicXML files", "music21", gathered(scratch / "musicxml", musicxml[::2]))


def sound(corpora: Path, scratch: Path, encoder: Path) -> None:
    """Both sides hear all of each file. Of a longer one GenreDesk would hear 24 seconds."""
    clips = half_minutes(corpora, scratch / "clips", CD_QUALITY)
    # librosa compiles on its first run ever, which its users pay only once.
    warm_up = gathered(scratch / "one", [clips / "0.mp3"])
    seconds(sys.executable, "-m", "benchmarks.peers", "librosa", warm_up)
    theirs = race("MP3s of 30 seconds, 192 kbit/s", "librosa", clips)
    race(
        "MP3s of 30 seconds, 32 kbit/s", "librosa", half_minutes(corpora, scratch / "low", LOW_RATE)
    )
    seconds(GENREDESK, "encoder", "add", encoder)
    race("MP3s of 30 seconds, 192 kbit/s, with the encoder", "librosa", clips, theirs)


def whole_scan(corpora: Path, scratch: Path, _: Path) -> None:
    """Whole tracks, on every core. Hard links make up the count, and each of them is heard."""
    tracks = sorted(gathered(scratch / "tracks", whole_tracks(corpora)).iterdir())
    for number in range(LIBRARY_SIZE):
        track, folder = tracks[number % len(tracks)], scratch / "music" / str(number // 12)
        folder.mkdir(parents=True, exist_ok=True)
        os.link(track, folder / track.name)
    taken, used = timed(GENREDESK, "--library", scratch / "heard.db", "scan", scratch / "music")
    row = [f"{LIBRARY_SIZE:,}", f"{taken / 60:.1f} min", f"{1000 * used / LIBRARY_SIZE:.0f} ms"]
    results.record("whole-scan", ["whole tracks", "`scan`", "processor time a track"], [row])


def listing(corpora: Path, scratch: Path, _: Path) -> None:
    music = scratch / "music"
    for number in range(LISTED_FILES):
        name = f"full.{('mp3', 'flac', 'm4a', 'ogg')[number % 4]}"
        path = music / str(number // 10) / f"{number} {name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(corpora / "formats" / "audio" / "mediafile" / name, path)
        retag(path, title=str(number), artist=str(number // 10))
    os.environ["BEETSDIR"] = str(scratch)
    (scratch / "config.yaml").write_text(f"directory: {music}")  # else `update` asks a question

    def scans(*options: str) -> float:
        with one_core():
            scan = "--library", scratch / "one.db", "scan", "--jobs", "1"
            return seconds(GENREDESK, *scan, *options, music)

    def beet(*arguments: str | Path) -> float:
        with one_core():
            return seconds(TOOLS / "beet", *arguments)

    work, theirs = (
        f"`scan --tags-only` {LISTED_FILES:,} recordings",
        beet("import", "-A", "-C", "-W", music),
    )
    show(work, "`beet import -A -C -W`", theirs, scans("--tags-only"))
    scans()
    show("rescan them, unchanged", "`beet update`", beet("update", "-M"), scans())


def start_up(corpora: Path, *_: Path) -> None:
    for arguments in (["--help"], ["classify", listed(corpora / "midi")[-1]]):
        median = statistics.median(seconds(GENREDESK, *arguments) for _ in range(9))
        print(f"genredesk {arguments[0]}: {median:.2f} s", flush=True)


WORKS: dict[str, Callable[[Path, Path, Path], None]] = {
    "start-up": start_up,
    "midi": midi,
    "scores": scores,
    "sound": sound,
    "whole-scan": whole_scan,
    "listing": listing,
    "writing": lambda corpora, scratch, _: write_speed.main(corpora, scratch),
}

if __name__ == "__main__":
    corpora, scratch, encoder = map(Path, sys.argv[1:4])
    compile_source()
    for name in sys.argv[4:] or WORKS:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            os.environ["GENREDESK_DATA"] = str(Path(folder, "data"))
            WORKS[name](corpora, Path(folder), encoder)
