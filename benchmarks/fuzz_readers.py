"""Feeds damaged files to the parsers, and what they read to the analysis.

    python -m benchmarks.fuzz_readers CORPORA --seconds 600 --out DIR [PARSER...]

Anything but a clean refusal is a fault: another exception, a warning, or an input that takes more
than two seconds or 1 GB. One input for each fault is kept in DIR. The exit status is 1 on a fault.
"""

import argparse
import copy
import multiprocessing
import random
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from lxml import etree

from benchmarks.results import record
from genredesk.errors import UnreadableError
from genredesk.features.extract import extract
from genredesk.piece import Kind, Piece
from genredesk.readers import registry
from genredesk.readers.audio import cue, recording
from genredesk.readers.notation import xml as markup
from genredesk.text import decode_text
from tests.readers import cue_sheets, one_tune

PARSERS = [known.module for known in registry.FORMATS if known is not registry.RECORDING]
CUE = "audio.cue"
PARSERS.append(CUE)
XML_PARSERS = ("musicxml.score", "musescore", "mei", "guitarpro.gpif")
LARGEST_SEED = 40_000
SLOW_SECONDS = 2
NUMBERS = [
    "0",
    "-1",
    "1",
    "3",
    "7",
    "100",
    "255",
    "99999",
    "9" * 30,
    "0.0001",
    "1e308",
    "nan",
    "inf",
]
NUMBERS += ["", "x", "1/0", "-3/4", "²", "٣"]
SIGNS = [*"|:[](){}<>\"'!%&-^_=/\\*+.,~#\t\n \0", "|:", ":|", "|1", "[2", "(3", "*^", "*v", "*-"]
SIGNS += ["K:", "V:2", "X:1", "L:1/0", "w:", "{chorus}", "{soc}", "{sog}", "{ns}", "*x", "*+", "♭"]


def seeds_for(parser: str, corpora: Path) -> list[bytes]:
    if parser == CUE:
        return [sheet.encode(code) for sheet in cue_sheets.ALL for code in ("utf-8", "cp1252")]
    files = {**one_tune.SCORES, **one_tune.CHARTS, "tune.mid": one_tune.midi()}
    own = len(files)
    paths = [*corpora.glob("formats/*/*"), *corpora.glob("midi/odd/*")]
    for path in sorted(paths + sorted(corpora.glob("sheets/*/*/*"))[::20]):
        if path.is_file() and path.stat().st_size <= LARGEST_SEED:
            files[str(path)] = path.read_bytes()
    seeds = []
    for place, (name, data) in enumerate(files.items()):
        known = registry.BY_EXTENSION.get(name.rpartition(".")[2].lower()) or registry.by_text(data)
        if known and known.module == parser and data:
            seeds += [data] * (5 if place < own else 1)  # these use the most features a byte
    return seeds


def mutate_bytes(data: bytes, other: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(len(data) + 1)
    to = at + rng.choice((1, 1, 2, 4, 16, 200))
    numbers = list(re.finditer(rb"\d+", data[at : at + 300]))
    if numbers and rng.random() < 0.25:
        start, end = rng.choice(numbers).span()
        return data[: at + start] + rng.choice(NUMBERS).encode() + data[at + end :]
    there = rng.randrange(len(other))
    return rng.choice(
        (
            data[:at] + data[to:],
            data[:at] + rng.randbytes(1) + data[at + 1 :],
            data[:at] + rng.choice((b"\0", b"\xff", b"\x7f", b"\x80")) * (to - at) + data[to:],
            data[:at] + rng.choice(SIGNS).encode() + data[at:],
            data[:at] + rng.choice(SIGNS).encode() + data[at + 1 :],
            data[:at] + data[at:to] * rng.choice((2, 3, 300)) + data[to:],
            data[:at] + other[there : there + to - at] + data[at:],
            data[: max(at, len(data) // 2)],
        )
    )


def mutate_tree(data: bytes, other: bytes, rng: random.Random) -> bytes:
    """Keeps the XML well-formed, so that the damage gets past the XML parser."""
    root, donor = (markup.parse_score(each, (".xml", ".mscx", ".gpif")) for each in (data, other))
    elements, grafts = list(root.iter(etree.Element))[1:], list(donor.iter(etree.Element))
    for element in rng.choices(elements, k=rng.choice((1, 2, 5, 20))) if elements else ():
        graft, change = rng.choice(grafts), rng.randrange(7)
        if change == 0 and element.getparent() is not None:
            element.getparent().remove(element)
        elif change == 1:
            element.tag = graft.tag
        elif change == 2:
            element.insert(rng.randint(0, len(element)), copy.deepcopy(graft))
        elif change == 3:
            element.attrib.update(graft.attrib)
        elif element.attrib and change == 4:
            element.set(rng.choice(element.keys()), rng.choice(NUMBERS))
        else:
            element.text = rng.choice([*NUMBERS, graft.text])
    return etree.tostring(root)


def mutate(parser: str, seeds: list[bytes], rng: random.Random) -> bytes:
    data = rng.choice(seeds)
    if parser in XML_PARSERS and rng.random() < 0.8:
        with suppress(UnreadableError):
            return mutate_tree(data, rng.choice(seeds), rng)
    for _ in range(rng.choice((1, 1, 2, 4, 12))):
        data = mutate_bytes(data, rng.choice(seeds), rng)
    return data


def outcome(read: Callable[[bytes], list[Piece]], data: bytes) -> str:
    started = time.process_time()
    try:
        pieces = read(data)
        for piece in pieces[:3]:
            if not piece.error:
                extract(piece)
            (piece.title + piece.artist + piece.lyrics).encode()
        result = "read"
    except UnreadableError:
        result = "refused"
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in place if "genredesk" in frame.filename] or place
        return f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
    return result if time.process_time() - started < SLOW_SECONDS else "slow"


def read_cue(data: bytes) -> list[Piece]:
    """The tracks of an image of one hour."""
    whole = Piece(Kind.RECORDING, seconds=3600)
    return recording.by_cue_sheet(whole, cue.parse(decode_text(data)), "image.flac")


def fuzz(parser: str, options: argparse.Namespace) -> list[str]:
    read = read_cue if parser == CUE else import_module(f"genredesk.readers.{parser}").read
    seeds, rng = seeds_for(parser, options.corpora), random.Random(options.seed)
    counts = Counter()
    wall, processor = time.monotonic(), time.process_time()
    while time.monotonic() - wall < options.seconds:
        data = mutate(parser, seeds, rng)
        result = outcome(read, data)
        if result not in (*counts, "read", "refused"):
            (options.out / f"{parser}-{result}").write_bytes(data)
        counts[result] += 1
    faults = ", ".join(sorted(counts.keys() - {"read", "refused"})) or "none"
    return [parser, f"{counts.total():,}", f"{time.process_time() - processor:.0f} s", faults]


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpora", type=Path)
    arguments.add_argument("parsers", nargs="*", default=PARSERS)
    arguments.add_argument("--seconds", type=float, default=600)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--out", type=Path, required=True)
    options = arguments.parse_intermixed_args()
    options.out.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("error", RuntimeWarning)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    with multiprocessing.Pool(len(options.parsers)) as pool:
        rows = pool.starmap(fuzz, [(parser, options) for parser in options.parsers], 1)
    record("fuzzing", ["parser", "inputs", "processor time", "faults"], rows)
    return int(any(faults != "none" for *_, faults in rows))


if __name__ == "__main__":
    sys.exit(main())
