"""Times GenreDesk beside its peers, on the same files in the same run, and prints the ratios.

python -m benchmarks.speed CORPORA SCRATCH ENCODER_WHEEL [WORK...]

Whole commands are timed, start-up included, with default settings.
"""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import write_speed
from benchmarks.timing import TOOLS, compile_source, timed
from tests.tagged import retag

CLIPS = 300
LONG_FILES = 100
LISTED_FILES = 10_000
GENREDESK = TOOLS / "genredesk"
CODECS = {"mp3": ["-b:a", "192k"], "flac": ["-sample_fmt", "s16"]}


def seconds(*command):
    return timed(*command)[0]


def listed(corpus):
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        return [corpus / row["path"] for row in csv.DictReader(file)]


def gathered(folder, paths):
    folder.mkdir()
    for number, path in enumerate(paths):
        shutil.copyfile(path, folder / f"{number}{path.suffix}")
    return folder


def recordings(corpora, folder, length, extensions, count):
    """CD-quality stereo. Ten recordings are encoded, and copied to make up the count."""
    clips = [path for path in listed(corpora / "audio") if "gtzan" in path.parts][::64]
    masters = []
    for number, clip in enumerate(clips):
        extension = extensions[number % len(extensions)]
        masters.append(folder.with_name(f"{folder.name}-{number}.{extension}"))
        options = ["-t", str(length), "-ar", "44100", "-ac", "2", *CODECS[extension]]
        command = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", clip, *options, masters[-1]]
        subprocess.run(command, check=True)
    return gathered(folder, [masters[number % len(masters)] for number in range(count)])


def show(work, peer, theirs, ours, alone):
    print(
        f"{work}: {peer} {theirs:.1f} s; GenreDesk {ours:.2f} s, {theirs / ours:.1f}x;"
        f" with --jobs 1 {alone:.2f} s, {theirs / alone:.1f}x",
        flush=True,
    )


def race(work, peer, folder, theirs=None):
    """A shared machine's speed drifts, so our short runs are taken on both sides of the peer's."""
    before = [seconds(GENREDESK, "classify", folder) for _ in range(2)]
    theirs = theirs or seconds(sys.executable, "-m", "benchmarks.peers", peer, folder)
    after = [seconds(GENREDESK, "classify", folder) for _ in range(2)]
    ours, alone = (
        statistics.median(before + after),
        seconds(GENREDESK, "classify", "--jobs", "1", folder),
    )
    show(f"classify {len(list(folder.iterdir())):,} {work}", peer, theirs, ours, alone)
    return theirs


def midi(corpora, scratch, _):
    race("MIDI files", "mido", gathered(scratch / "midi", listed(corpora / "midi")))


def scores(corpora, scratch, _):
    musicxml = [path for path in listed(corpora / "sheets") if path.suffix in (".musicxml", ".mxl")]
    race("MusicXML files", "music21", gathered(scratch / "musicxml", musicxml[::2]))


def sound(corpora, scratch, encoder):
    clips = recordings(corpora, scratch / "clips", 30, ["mp3"], CLIPS)
    # librosa compiles on its first run ever, which its users pay only once.
    warm_up = gathered(scratch / "one", [clips / "0.mp3"])
    seconds(sys.executable, "-m", "benchmarks.peers", "librosa", warm_up)
    race("30-second MP3s", "librosa", clips)
    long = recordings(corpora, scratch / "long", 240, ["mp3", "flac"], LONG_FILES)
    theirs = race("four-minute MP3s and FLACs", "librosa", long)
    seconds(GENREDESK, "encoder", "add", encoder)
    race("four-minute files, with the encoder", "librosa", long, theirs)


def listing(corpora, scratch, _):
    music = scratch / "music"
    for number in range(LISTED_FILES):
        name = f"full.{('mp3', 'flac', 'm4a', 'ogg')[number % 4]}"
        path = music / str(number // 10) / f"{number} {name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(corpora / "formats" / "audio" / "mediafile" / name, path)
        retag(path, title=str(number), artist=str(number // 10))
    os.environ["BEETSDIR"] = str(scratch)
    (scratch / "config.yaml").write_text(f"directory: {music}")  # else `update` asks a question

    def scans(*options):
        for name, jobs in (("all", []), ("one", ["--jobs", "1"])):
            library = scratch / f"{name}.db"
            yield seconds(GENREDESK, "--library", library, "scan", *options, *jobs, music)

    theirs = seconds(TOOLS / "beet", "import", "-A", "-C", "-W", music)
    show(f"list {LISTED_FILES:,} recordings", "beet import", theirs, *scans("--tags-only"))
    list(scans())
    show("rescan them", "beet update", seconds(TOOLS / "beet", "update", "-M"), *scans())


def start_up(corpora, *_):
    for arguments in (["--help"], ["classify", listed(corpora / "midi")[-1]]):
        median = statistics.median(seconds(GENREDESK, *arguments) for _ in range(9))
        print(f"genredesk {arguments[0]}: {median:.2f} s", flush=True)


WORKS = {
    "start-up": start_up,
    "midi": midi,
    "scores": scores,
    "sound": sound,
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
