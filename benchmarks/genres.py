"""Times the table of genre tags in a large library, and the import of long house lists.

python -m benchmarks.genres SCRATCH [--pieces 100000]
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.results import record
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading, PieceReading
from genredesk.library.db.connection import Library
from genredesk.library.exchange.house_list_file import import_list
from genredesk.library.labels.tag_cleanup import map_tags, tags_in_use
from genredesk.taxonomy.tree import bundled_taxonomy

DISTINCT_TAGS = 3000


def stock(library: Library, count: int) -> None:
    """Recordings with tags alone. Beside the genres' names, most distinct tags are unknown."""
    chance = random.Random(0)
    tags = [node.name for node in bundled_taxonomy().nodes.values()]
    tags += [
        "".join(chance.choices("aeioulmnrst ", k=11)) for _ in range(DISTINCT_TAGS - len(tags))
    ]
    chosen = chance.choices(tags, [1 / rank for rank in range(1, len(tags) + 1)], k=count)
    for start in range(0, count, 1000):
        Writer(library).store(
            FileReading(
                f"/music/{place // 12}/{place}.flac".encode(),
                "stamp",
                [PieceReading("recording", str(place), file_genres=[tag])],
            )
            for place, tag in enumerate(chosen[start : start + 1000], start)
        )


def seconds(action: Callable[[], object]) -> str:
    started = time.process_time()
    action()
    return f"{time.process_time() - started:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--pieces", type=int, default=100_000)
    arguments = parser.parse_args()
    scratch, pieces = arguments.scratch, arguments.pieces
    with Library(scratch / "tags.db") as library:
        stock(library, pieces)
        rows = [
            (
                f"the table of {DISTINCT_TAGS:,} tags on {pieces:,} pieces",
                seconds(partial(tags_in_use, library)),
            ),
            ("mapping one of them", seconds(partial(map_tags, library, {"Bop": ["Jazz"]}))),
        ]
    for count in 1000, 4000, 16_000:
        file = scratch / f"{count}.csv"
        file.write_text("name,parent\n" + "".join(f"G{n},G{n // 8}\n" for n in range(count)))
        with Library(file.with_suffix(".db")) as library:
            rows.append(
                (
                    f"importing a list of {count:,} genres",
                    seconds(partial(import_list, library, file)),
                )
            )
    record("genres-speed", ["", "processor time"], rows)


if __name__ == "__main__":
    main()
