"""Times what the window asks of a large library of made-up pieces.

python -m benchmarks.library_scale SCRATCH_FOLDER [PIECES ...]
"""

import random
import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from genredesk.analysis.facets.vocabulary import thesaurus
from genredesk.features.versions import VERSIONS, signature
from genredesk.library.catalogue import folders
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading, PieceReading, encode
from genredesk.library.db.connection import Library
from genredesk.library.fields.registry import FACETS
from genredesk.library.labels import accept, decisions
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse, facets, totals
from genredesk.library.search.lists import SmartList
from genredesk.library.undo import undo
from genredesk.models.prediction import Prediction, Vote
from genredesk.piece import Key
from genredesk.taxonomy.tree import bundled_taxonomy
from tests.library.stock import heard_as

FEATURE_BYTES = 3000
TRACKS = 12
QUERIES = [
    "m",
    "the",
    "monk",
    "blue night",
    "jazz",
    "genre:bop",
    "genre:popular",
    "genre:bop confidence:<0.6 artist:monk",
    "folder:/music/a",
    "tag:checked",
    "medium:keyboard",
    "composer:monk year:<1700 form:jig",
]


def build(path: Path, count: int) -> None:
    chance = random.Random(1)
    genres = list(bundled_taxonomy().genres)
    words = ["the", "blue", "night", "monk"] * 150 + [
        "".join(chance.choices("aeioulmnrstbdkg", k=chance.randint(3, 9))) for _ in range(20_000)
    ]

    def name(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).title()

    def prediction(genre: str) -> str:
        guess = heard_as(**{genre: chance.uniform(0.3, 0.99)})
        votes = {view: Vote(genre, chance.random()) for view in ("chords", "melody", "rhythm")}
        return encode(Prediction.of(guess.probabilities, bundled_taxonomy(), votes))

    predictions = {genre: [prediction(genre) for _ in range(200)] for genre in genres}
    artists = [name(2) for _ in range(count // 50)]
    with Library(path) as library:
        writer, readings = Writer(library), []
        for number in range(count):
            if number % TRACKS == 0:
                artist, album, genre = chance.choice(artists), name(2), chance.choice(genres)
                tags = chance.choice([[], [genre], [genre], ["Rock"], ["Gospel"]])
            title, fields = name(3), {"performer": artist, "album": album, "seconds": 240.0}
            fields |= made_up_facets(chance, artists)
            piece = PieceReading("recording", title, fields, tags, analysis=signature(VERSIONS))
            piece.music_hash, piece.packed = chance.randbytes(16), chance.randbytes(FEATURE_BYTES)
            piece.prediction, piece.model = chance.choice(predictions[genre]), "best-0123456789ab"
            file = f"/music/{artist[0].lower()}/{artist}/{album}/{number % TRACKS:02} {title}.flac"
            readings.append(FileReading(file.encode(), "31234567:1700000000000000000", [piece]))
            if len(readings) == 300 or number == count - 1:
                writer.store(readings)
                readings = []
        suggestions.refresh(library)
        decisions.decide(library, range(1, count // 5), ["bop"], tags=["checked"])
        suggestions.refresh(library)


def made_up_facets(chance: random.Random, names: list[str]) -> dict[str, object]:
    """Every piece has them all, and half have a scoring of their own, as band files do."""
    players, forms = (list(thesaurus(facet).entries) for facet in ("medium", "form"))
    return {
        "composer": chance.choice(names),
        "key": str(Key(chance.randrange(12), chance.random() < 0.4)),
        "metre": chance.choice(["4/4", "3/4", "6/8", "2/2"]),
        "medium": chance.choice([["piano"], chance.sample(players, 5)]),
        "form": [chance.choice(forms)],
        "year": chance.randrange(1500, 2020),
        "tempo": chance.randrange(50, 200),
        "seconds": chance.uniform(30, 600),
    }


def click(library: Library, query: str) -> None:
    """What a click on a filter asks of the library: the pieces, and every facet's counts."""
    ids = browse.find(library, query, genre="baroque")
    others = browse.find(library, query.replace("key:Gm", ""), genre="baroque")
    for name in facets.in_use(library):
        facets.counts(library, name, others if name == "key" else ids)


def timed(label: str, action: Callable[[], object], repeats: int = 3) -> object:
    """Processor time: waits for the disk are left out, and so is the load of other programs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = action()
        times.append(time.process_time() - started)
    print(f"{statistics.median(times) * 1000:9.0f} ms  {label}", flush=True)
    return result


def measure(path: Path, count: int) -> None:
    print(f"{count:,} pieces")
    if not path.exists():
        timed("store them all", lambda: build(path, count), 1)
        print(f"{path.stat().st_size / count:9.0f} bytes a piece")
    timed("open", lambda: Library(path).close())
    with Library(path) as library:
        everything = browse.find(library)
        timed("a page of rows", lambda: browse.rows(library, everything[5000:5200]))
        for query in QUERIES:
            timed(f"search {query}", lambda q=query: browse.find(library, q, sort="title"))
        timed("index the facets", lambda: facets.in_use(library), 1)
        timed("count all facets", lambda: [facets.counts(library, f, everything) for f in FACETS])
        timed("click a filter", lambda: click(library, "key:Gm medium:keyboard"))
        for sort in browse.SORTS:
            timed(f"sort by {sort}", lambda sort=sort: browse.find(library, sort=sort))
        for smart_list in SmartList:
            timed(
                f"list {smart_list}",
                lambda s=smart_list: browse.find(library, smart_list=s, sort="title"),
            )
        for counts in totals.list_counts, totals.genre_counts, totals.folder_counts:
            timed(counts.__name__, lambda counts=counts: counts(library))
        timed("accept preview", lambda: accept.preview(library, everything, 0.9), 1)
        for label, edit in {
            "tag one": lambda: decisions.decide(library, [count - 1], ["rock"]),
            "tag all": lambda: decisions.decide(library, everything, ["rock"]),
            "free tag on all": lambda: decisions.decide(library, everything, tags=["x"]),
            "accept": lambda: accept.accept(library, everything, 0.9),
            "remove all": lambda: folders.remove(library, everything),
        }.items():
            timed(label, edit, 1)
            timed("  undo", lambda: undo(library), 1)
            timed("  refresh, in the background", lambda: suggestions.refresh(library), 1)
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:9.0f} MB at most")


if __name__ == "__main__":
    for count in map(int, sys.argv[2:] or ["100000", "1000000"]):
        measure(Path(sys.argv[1], f"library-{count}.db"), count)
