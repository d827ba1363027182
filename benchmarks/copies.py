"""Plants copies among the corpora's pieces, and counts those found and the false pairs.

    python -m benchmarks.copies CORPORA SCRATCH [--seed N]

Copies in other formats are written by music21, mido and FFmpeg, under names that say nothing.
A pair of the corpora's own pieces is borne out by a shared title word, a shared composer or tune in
the manifests, or else an alignment of their top lines, which owes nothing to the fingerprints.
"""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from csv import DictReader
from difflib import SequenceMatcher
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import record
from genredesk.errors import UnreadableError
from genredesk.features.fingerprint.extract import fingerprint
from genredesk.features.fingerprint.storage import pack
from genredesk.folding import folded_words
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.db.connection import Library
from genredesk.library.identity.copies import group_copies
from genredesk.readers import read_pieces
from genredesk.stored_paths import absolute
from genredesk.workers.tasks import reading_of
from tests.midi_export import as_midi

CORPORA = ("midi", "sheets", "scores", "audio")
EACH = 40  # copies of each kind
LARGEST = 60_000  # bytes of a score that music21 is given
NOTATED = (".krn", ".abc", ".musicxml", ".mxl", ".xml")
PLAIN_WORDS = {"the", "and", "in", "of", "a", "no", "op", "major", "minor", "de", "la", "le"}


class Original(NamedTuple):
    path: Path
    title: str
    group: str


class Kind(NamedTuple):
    name: str
    sources: tuple[str, ...]  # extensions
    suffix: str  # of the copy; empty if it is the original's
    write: Callable[[Path, Path, int], object]  # the original, the copy, and semitones


def by_mido(source: Path, copy: Path, semitones: int) -> None:
    copy.write_bytes(as_midi(read_pieces(source)[0], ticks=384, semitones=semitones))


def by_music21(source: Path, copy: Path, semitones: int) -> None:
    from music21 import converter

    score = converter.parse(source, forceSource=True, storePickle=False)
    score = score.transpose(semitones) if semitones else score
    score.write("midi" if copy.suffix == ".mid" else "musicxml", copy)


def by_ffmpeg(source: Path, copy: Path, semitones: int) -> None:
    command = ["ffmpeg", "-v", "error", "-y", "-i", source, "-map_metadata", "-1", "-ar", "44100"]
    subprocess.run([*command, "-b:a", "64k", copy], check=True, stdin=subprocess.DEVNULL)


def in_its_key(write: Callable[[Path, Path, int], object]) -> Callable[[Path, Path, int], object]:
    return lambda source, copy, _: write(source, copy, 0)


KINDS = (
    Kind("renamed", (".mid", ".opus", *NOTATED), "", lambda a, b, _: shutil.copyfile(a, b)),
    Kind("MIDI, transposed", (".mid",), ".mid", by_mido),
    Kind("score to MIDI with block chords, transposed", NOTATED, ".mid", by_mido),
    Kind("score to MIDI by music21", NOTATED, ".mid", in_its_key(by_music21)),
    Kind("score to MusicXML by music21", NOTATED, ".musicxml", in_its_key(by_music21)),
    Kind("score to MusicXML by music21, transposed", NOTATED, ".musicxml", by_music21),
    Kind("recording to MP3, 64 kbit/s", (".opus",), ".mp3", by_ffmpeg),
    Kind("recording to AAC, 64 kbit/s", (".opus",), ".m4a", by_ffmpeg),
)


def originals(corpora: Path) -> list[Original]:
    found = {}
    for corpus in CORPORA:
        with (corpora / corpus / "manifest.csv").open(encoding="utf-8") as manifest:
            for row in DictReader(manifest):
                path = corpora / corpus / row["path"]
                found[path] = Original(path, row["title"], row["group"].partition(":")[0])
    return list(found.values())


def plant(known: list[Original], folder: Path, seed: int) -> Iterator[tuple[Kind, Path, Path]]:
    """Each kind's originals and copies. One that the other program cannot write is drawn again."""
    rng = random.Random(seed)
    for number, kind in enumerate(KINDS):
        sources = [one.path for one in known if one.path.suffix in kind.sources]
        sources = [one for one in sources if not kind.suffix or _is_writable(one)]
        rng.shuffle(sources)
        made = 0
        while made < EACH:
            source, semitones = sources.pop(), rng.choice([-5, -3, -2, 1, 2, 4, 7])
            copy = folder / f"{seed}-{number}-{source.stem[::-1]}{kind.suffix or source.suffix}"
            try:
                if not copy.exists():
                    kind.write(source, copy, semitones)
            except Exception:  # music21 raises errors of many kinds
                copy.unlink(missing_ok=True)
                continue
            made += 1
            yield kind, source, copy


def _is_writable(path: Path) -> bool:
    most = LARGEST // 10 if path.suffix in (".krn", ".mxl") else LARGEST
    return path.suffix in (".mid", ".opus") or path.stat().st_size < most


def read(path: Path) -> FileReading | None:
    """As a scan does, without the features."""
    try:
        pieces = read_pieces(path)[:1]
    except UnreadableError:
        return None
    reading = reading_of(absolute(path), pieces[0])
    reading.fingerprint, reading.analysis = pack(fingerprint(pieces[0])), "none"
    return FileReading(absolute(path), "", [reading])


def grouped(readings: Iterable[FileReading]) -> tuple[dict[bytes, int], float]:
    """The group of each file that has copies, and the processor seconds that grouping took."""
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library.db")) as library:
        Writer(library).store(readings)
        started = time.process_time()
        group_copies(library)
        seconds = time.process_time() - started
        return dict(
            library.rows(
                "SELECT CAST(path || name AS BLOB), copy_group FROM pieces"
                " JOIN folders f ON f.id = folder_id WHERE copy_group NOTNULL"
            )
        ), seconds


def own_pairs(known: list[Original], groups: dict[bytes, int]) -> list[tuple[Original, Original]]:
    members = defaultdict(list)
    for one in known:
        if group := groups.get(absolute(one.path)):
            members[group].append(one)
    return [pair for group in members.values() for pair in combinations(group, 2)]


def titles_agree(one: Original, other: Original) -> bool:
    first, second = (set(folded_words(each.title)) - PLAIN_WORDS for each in (one, other))
    return first == second or any(not re.fullmatch(r"\d+|.", word) for word in first & second)


def lines_align(one: Original, other: Original) -> bool:
    """Whether difflib matches 70% of the shorter top line's intervals, in order."""
    first, second = (_top_line(each.path) for each in (one, other))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) > 0.7 * min(len(first), len(second)) > 0


def _top_line(path: Path) -> list[int]:
    tops: dict[float, int] = {}
    for part in read_pieces(path, sound=False)[0].parts:
        for onset, pitch in zip(part.onsets.round(1).tolist(), part.pitches.tolist(), strict=True):
            tops[onset] = max(tops.get(onset, 0), 0 if part.is_drum else pitch)
    return [b - a for a, b in pairwise(tops[onset] for onset in sorted(tops)) if a != b]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scratch", type=Path, help="where the copies are written and kept")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    known = originals(options.corpora)
    planted = list(plant(known, options.scratch, options.seed))
    paths = [one.path for one in known] + [copy for _, _, copy in planted]
    report(known, planted, [reading for reading in map(read, paths) if reading])


def report(
    known: list[Original], planted: list[tuple[Kind, Path, Path]], readings: list[FileReading]
) -> None:
    groups, seconds = grouped(readings)
    found: dict[str, list[bool]] = defaultdict(list)
    for kind, source, copy in planted:
        found[kind.name].append(groups.get(absolute(source), 0) == groups.get(absolute(copy)))
    found["all"] = [one for some in found.values() for one in some]
    record(
        "copies-found",
        ["planted copy", "planted", "found"],
        [[name, len(some), f"{sum(some) / len(some):.1%}"] for name, some in found.items()],
    )
    pairs = own_pairs(known, groups)
    unlike = [pair for pair in pairs if not titles_agree(*pair) and pair[0].group != pair[1].group]
    false = [pair for pair in unlike if not lines_align(*pair)]
    print(*(f"{one.title} | {other.title}" for one, other in false), sep="\n")
    listed = len(pairs) + sum(found["all"])
    shares = (f"{len(some)} ({len(some) / listed:.1%})" for some in (unlike, false))
    record(
        "copies-false",
        ["pieces", "pairs listed", "under other names", "false", "time to group"],
        [[f"{len(readings):,}", listed, *shares, f"{seconds:.1f} s"]],
    )


if __name__ == "__main__":
    main()
