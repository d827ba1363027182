"""Plays the librarian: how much one `accept` settles, how rightly, and what review costs.

    python -m benchmarks.librarian CORPORA HELD_OUT.jsonl... [--by-source FILE] [--bundled]

The content comes from models that never heard the artist (see tools/context/librarians.py). The
context's weights are fitted twice, each time without half of the artists, who are then tested.
`--bundled` takes the bundled weights instead, which saw them, and records nothing.
"""

import csv
import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks.results import markdown, record
from benchmarks.review_keys import keys_to_finish
from genredesk.context import weighing
from genredesk.context.weights import Weights, bundled_weights
from genredesk.context.words import concert_music
from genredesk.library.labels.accept import accept
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.taxonomy.spellings import genres_meant
from genredesk.training.metrics import calibration_error
from tools.context import librarians
from tools.context.fit_weights import arguments, fit, labelled_tracks
from tools.context.librarians import TAXONOMY, Track, library_of

WRONG_TAGS = 0.1
HEADINGS = "library", "pieces", "settled", "of those right", "settled wrongly", "calibration error"


class Outcome(NamedTuple):
    track: Track
    row: Row  # after one default accept
    is_listed: bool  # as disagreeing with its tag

    @property
    def settled(self) -> str | None:
        return self.row.genres[0] if self.row.genres else None


class Afternoon(NamedTuple):
    outcomes: list[Outcome]
    keys: int  # to finish in review

    def line(self, name: str, counts: Callable[[str], bool] = lambda _: True) -> list[object]:
        """Only the answers that `counts` are taken as settled."""
        outcomes = [one for one in self.outcomes if one.track.labels]
        settled = [one for one in outcomes if one.settled and counts(one.settled)]
        right = sum(one.track.is_right(one.settled) for one in settled)
        guessed = [one for one in outcomes if one.row.genre]
        # A label that is only a domain can judge no more than the domain.
        judged = [
            (row.domain_confidence, track.is_right(row.domain))
            if set(track.labels) <= TAXONOMY.domains.keys()
            else (row.confidence, track.is_right(row.genre))
            for track, row, _ in guessed
        ]
        error = calibration_error(*zip(*judged, strict=True)) if judged else None
        return [
            *(name, f"{len(outcomes):,}", share(len(settled), len(outcomes))),
            *(share(right, len(settled)), share(len(settled) - right, len(outcomes))),
            "" if error is None else f"{error:.3f}",
        ]


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""


def half_of(track: Track) -> int:
    return zlib.crc32(track.group.encode()) % 2


def play(
    tracks: Sequence[Track],
    weights: Sequence[Weights],
    review: bool = False,
    least: float | None = None,
) -> Afternoon:
    """With two sets of weights, each half of the artists is a library of its own."""
    outcomes, keys = [], 0
    for half, fitted in enumerate(weights):
        some = [one for one in tracks if half_of(one) % len(weights) == half]
        ids = range(1, len(some) + 1)
        with (
            mock.patch.object(weighing, "bundled_weights", return_value=fitted),
            library_of(some) as library,
        ):
            accept(library, ids, least)
            listed = set(browse.find(library, "list:disagrees").tolist())
            rows = browse.rows(library, ids)
            outcomes += map(Outcome, some, rows, (row.id in listed for row in rows))
            keys += keys_to_finish(library, some) if review else 0
    return Afternoon(outcomes, keys)


def with_tags(tracks: Sequence[Track]) -> list[Track]:
    """One in ten names another of the collection's genres, at random."""
    generator, labels = random.Random(0), sorted({one.labels[0] for one in tracks})
    wrong = set(generator.sample(range(len(tracks)), round(len(tracks) * WRONG_TAGS)))
    tagged = []
    for number, one in enumerate(tracks):
        others = [label for label in labels if not one.is_right(label)]
        slug = generator.choice(others) if number in wrong else one.labels[0]
        tagged.append(replace(one, tag=TAXONOMY.name(slug)))
    return tagged


def owners_libraries(corpora: Path) -> Iterator[list[Track]]:
    """A track whose tag means nothing is in its library, but cannot be judged."""
    with (corpora / "names" / "libraries.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for owner in sorted({row["library"] for row in rows}):
        yield [
            Track(
                tuple(genres_meant(row["genre"], TAXONOMY)),
                performer=row["artist"],
                **{name: row[name] for name in ("title", "album_artist", "composer", "album")},
            )
            for row in rows
            if row["library"] == owner
        ]


def in_composers_folders(tracks: Sequence[Track]) -> list[Track]:
    periods = TAXONOMY.genres_of(concert_music())
    return [
        replace(one, performer="", composer="", title="", folder=name)
        for one in tracks
        if one.labels[0] in periods and (name := one.composer or one.performer)
    ]


def measure(
    corpora: Path, held_out: Sequence[Path], by_source: Sequence[Path], weights: Sequence[Weights]
) -> dict[str, list[list[object]]]:
    predictions = librarians.read_predictions(held_out)
    audio, recordings, midi = (
        librarians.read_tracks(corpora, name, predictions)
        for name in ("audio", "recordings", "midi")
    )
    recordings = [one for one in recordings if one.content and not one.origin.startswith("model")]
    strangers = predictions | librarians.read_predictions(by_source)
    left_out = librarians.read_tracks(corpora, "audio", strangers)
    magnatune = [one for one in audio if one.collection == "emotify"]

    def unnamed(tracks: Sequence[Track]) -> list[Track]:
        return [librarians.anonymous(one) for one in tracks]

    def owned(least: float | None = None) -> Afternoon:
        owners = (play(one, [bundled_weights()], least=least) for one in owners_libraries(corpora))
        return Afternoon([one for afternoon in owners for one in afternoon.outcomes], 0)

    named, tagged = play(audio, weights, review=True), play(with_tags(audio), weights)
    bare = [replace(one, performer="", title="") for one in audio]
    far = librarians.with_far_names(audio, audio + recordings)
    folders = play(in_composers_folders(midi), weights)
    wrong = [one for one in tagged.outcomes if not one.track.is_right(one.row.file_slugs[0])]
    listed = sum(one.is_listed for one in tagged.outcomes)
    found = sum(one.is_listed for one in wrong)
    return {
        "librarian": [
            play(bare, weights).line("`audio`, sound alone"),
            play(unnamed(audio), weights).line("`audio`, pooled by artist"),
            named.line("`audio`, artist and title tags"),
            play(left_out, weights).line("the same, each collection left out of training"),
            tagged.line("`audio`, with genre tags too, one in ten wrong"),
            play(far, weights).line("`audio`, famous names from far genres"),
            play(unnamed(magnatune), weights).line("Magnatune, names hidden"),
            play(magnatune, weights).line("Magnatune, with names"),
            play(recordings, weights).line("`recordings`, labelled by their sources"),
            owned().line("three owners' libraries, names alone"),
            folders.line("concert MIDI in composers' folders", TAXONOMY.genres.__contains__),
        ],
        "librarian-one-threshold": [
            play(some, weights, least=DEFAULT_THRESHOLD).line(name)[:-1]
            for name, some in [
                ("`audio`, artist and title tags", audio),
                ("the same, each collection left out of training", left_out),
            ]
        ]
        + [owned(DEFAULT_THRESHOLD).line("three owners' libraries, names alone")[:-1]],
        "librarian-review": [
            ["keys to finish 100 tracks of `audio`", f"{100 * named.keys / len(audio):.1f}"],
            ["wrong tags that are listed as such", share(found, len(wrong))],
            ["listed tags that are wrong", share(found, listed)],
        ],
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--bundled", action="store_true")
    options = parser.parse_args()
    fitted = [bundled_weights()]
    if not options.bundled:
        every = labelled_tracks(options.corpora, options.held_out, options.by_source)
        fitted = [fit([one for one in every if half_of(one) != half]) for half in (0, 1)]
    for name, lines in measure(
        options.corpora, options.held_out, options.by_source, fitted
    ).items():
        headings = (
            ("measure", "result") if name == "librarian-review" else HEADINGS[: len(lines[0])]
        )
        if options.bundled:
            print(markdown([[str(cell) for cell in line] for line in (headings, *lines)]))
        else:
            record(name, headings, lines)
