"""Feeds damaged recordings to the tag reader, then writes their genre and undoes that.

    python -m benchmarks.fuzz_tags CORPORA --seconds 600 --out DIR

A fault is any exception but a refusal, a write that leaves a stray file or cannot be undone, or an
input that takes more than two seconds or 1 GB. One input for each fault is kept in DIR.
"""

import argparse
import random
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from benchmarks.fuzz_readers import LARGEST_SEED, SLOW_SECONDS, mutate_bytes
from genredesk.audiotags import safe_write
from genredesk.audiotags.genre_changes import put_back, set_genres
from genredesk.audiotags.read import read_tags
from genredesk.audiotags.tag_block import UnwritableError
from genredesk.errors import UnreadableError
from tests.tagged import READ_ONLY_FORMATS, encoded, id3_frame, id3_tag, id3v1

TAGS = (("title", "Né"), ("genre", "Polka"), ("artist", "Zoë"))
TAGGED_BYTES = 600  # at either end, where most of a small file's tags lie


def seeds_in(corpora: Path) -> list[bytes]:
    cyrillic = id3_tag(id3_frame(b"TCON", b"\0" + "Романсы".encode("cp1251")))
    chapter = id3_tag(id3_frame(b"CHAP", b"one\0" + bytes(8) + (300).to_bytes(4) * 2))
    own = [
        *(encoded(extension, seconds=0.05, tags=TAGS) for extension in READ_ONLY_FORMATS),
        *(encoded("m4a", tags=tags, movflags="use_metadata_tags") for tags in (TAGS, TAGS[:1])),
        encoded("mov", tags=TAGS),
        chapter + cyrillic + encoded("mp3") + id3v1(21, "静かな川".encode("cp932")),
    ]
    public = (path.read_bytes() for path in sorted(corpora.glob("formats/audio/*/*")))
    return own * 8 + [data for data in public if 0 < len(data) <= LARGEST_SEED]


def mutate(seeds: list[bytes], rng: random.Random) -> bytes:
    data = rng.choice(seeds)
    for _ in range(rng.choice((1, 1, 2, 4))):
        last = max(len(data) - TAGGED_BYTES, 0)
        start, end = rng.choice(((0, TAGGED_BYTES), (last, len(data)), (0, len(data))))
        part = bytearray(data[start:end])
        if part and rng.random() < 0.6:  # in place, so that the sizes around it still hold
            part[rng.randrange(len(part))] = rng.choice((0, 1, 255, rng.randrange(256)))
        else:
            part[:] = mutate_bytes(bytes(part), rng.choice(seeds), rng)
        data = data[:start] + part + data[end:]
    return data


def read_write_undo(file: Path) -> str:
    copy, options = file.with_suffix(".tmp"), {"keep_dates": False, "split_links": False}
    try:
        read_tags(file).title.encode()
        staged = safe_write.stage(file, copy, lambda old: set_genres(old, ["Bop"], ";"), **options)
    except (UnreadableError, UnwritableError):
        return "stray-copy" if copy.exists() else "refused"
    safe_write.swap(staged)
    before, after = staged.before, staged.after
    undone = safe_write.stage(file, copy, lambda new: put_back(new, after, before), **options)
    safe_write.swap(undone)
    # The same bytes may read better afterwards, if the write has mended their tag's size.
    is_back = undone.after.fields == before.fields or undone.after.genres == before.genres
    return "written" if is_back else "not-undone"


def outcome(file: Path) -> str:
    started = time.process_time()
    try:
        result = read_write_undo(file)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in place if "genredesk" in frame.filename] or place
        return f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
    return result if time.process_time() - started < SLOW_SECONDS else "slow"


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpora", type=Path)
    arguments.add_argument("--seconds", type=float, default=600)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--out", type=Path, required=True)
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    seeds, rng, file = seeds_in(options.corpora), random.Random(options.seed), options.out / "input"
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    counts: Counter[str] = Counter()
    started = time.monotonic()
    while time.monotonic() - started < options.seconds:
        file.write_bytes(data := mutate(seeds, rng))
        result = outcome(file)
        if result not in (*counts, "written", "refused"):
            (options.out / result).write_bytes(data)
        counts[result] += 1
    print(
        f"{counts.total()} inputs in {time.process_time():.0f} s of processor time: {dict(counts)}"
    )
    return int(not counts.keys() <= {"written", "refused"})


if __name__ == "__main__":
    sys.exit(main())
