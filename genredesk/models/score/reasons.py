"""Why the score ensemble gave an answer: its members' own contributions, in a musician's words."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from genredesk.analysis.music_names import INSTRUMENT_OF_PROGRAM, INSTRUMENTS, SOLFA
from genredesk.analysis.pipeline import analyse
from genredesk.array_types import Floats, Indices
from genredesk.features.score.note_grid import DRUMS, NoteGrid
from genredesk.features.score.patterns import DRUM_BAR, PART_BAR
from genredesk.features.score.traits import PHRASES, SECTION_OF_TRAIT
from genredesk.features.score.words import chord_word_name
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.members import Contributions
from genredesk.models.members.tfidf import Terms
from genredesk.models.prediction import Reason
from genredesk.models.score import terms
from genredesk.models.score.ensemble import TRAITS_OF_MEMBER
from genredesk.piece import Piece

_NOTICEABLE = 0.5  # standard deviations from the average piece


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    analysis = analyse(piece)
    grid = NoteGrid(analysis, timed=True)
    found: list[Reason] = []
    for name, contributions in model.contributions(features, answer).items():
        if name in TRAITS_OF_MEMBER:
            found += _traits(TRAITS_OF_MEMBER[name], contributions)
        else:
            found += _WORDING[name]((contributions.keys, contributions.weights), features, grid)
    if all(part.program is None for part in analysis.parts):
        # A score that names no instrument is heard as a piano, which is nothing to tell.
        found = [reason for reason in found if "piano" not in reason.text]
    # Several members may count the same trait or instrument.
    merged: dict[str, Reason] = {}
    for reason in found:
        if earlier := merged.get(reason.text):
            reason = earlier._replace(weight=earlier.weight + reason.weight)
        merged[reason.text] = reason
    return list(merged.values())


def _traits(traits: Indices, contributions: Contributions) -> Iterator[Reason]:
    for trait, level, weight in zip(
        traits.tolist(), contributions.levels, contributions.weights, strict=True
    ):
        text = PHRASES[trait].high if level > 0 else PHRASES[trait].low
        if text and abs(level) > _NOTICEABLE:
            yield Reason(str(SECTION_OF_TRAIT[trait]), text, float(weight))


def _progressions(weights: Terms, features: Features, grid: NoteGrid) -> Iterator[Reason]:
    names = [chord_word_name(word) for word in features["chords"]]
    times = grid.chord_beats, grid.chord_beats + grid.chord_lengths
    return _passages("harmony", weights, terms.chord_ngrams(features), names, times, "{}")


def _figures(weights: Terms, features: Features, grid: NoteGrid) -> Iterator[Reason]:
    names = [SOLFA[degree] for degree in features["melody_degrees"]]
    times = grid.melody.onsets, grid.melody.onsets + grid.melody.durations
    specs = terms.melody_ngrams(features)
    passages = _passages("melody", weights, specs, names, times, "the figure {}")
    return (reason for reason in passages if reason.text.split(",")[0].count(" ") > 2)


def _passages(
    view: str,
    weights: Terms,
    specs: list[terms.NgramSpec],
    names: list[str],
    times: tuple[Floats, Floats],
    template: str,
) -> Iterator[Reason]:
    """Each term's weight is shared among its occurrences, then summed by what is played there."""
    known, known_weights = weights
    by_cover: dict[int, Floats] = defaultdict(lambda: np.zeros(len(names)))
    for run in terms.runs(specs):
        found, which, counts = np.unique(run.terms, return_inverse=True, return_counts=True)
        shared = np.zeros(len(found))
        _, here, there = np.intersect1d(found, known, assume_unique=True, return_indices=True)
        shared[here] = known_weights[there] / counts[here]
        by_cover[run.covers][: len(which)] += shared[which]
    begins, ends = times[0].tolist(), times[1].tolist()
    for cover, credit in by_cover.items():
        starts: dict[str, list[int]] = defaultdict(list)
        for start in range(len(names) - cover + 1):
            starts[" ".join(names[start : start + cover])].append(start)
        credits = credit.tolist()
        for passage, places in starts.items():
            spans = tuple((begins[i], ends[i + cover - 1]) for i in places)
            often = {1: "once", 2: "twice"}.get(len(spans), f"{len(spans)} times")
            weight = sum(credits[i] for i in places)
            yield Reason(view, f"{template.format(passage)}, {often}", weight, spans)


def _patterns(weights: Terms, features: Features, grid: NoteGrid) -> Iterator[Reason]:
    for term, weight in zip(weights[0].tolist(), weights[1].tolist(), strict=True):
        kind, pattern = terms.pattern_of(term)
        if kind == "programs":
            yield Reason("instruments", INSTRUMENTS[INSTRUMENT_OF_PROGRAM[pattern]], weight)
        elif kind in ("drum_bars", "drum_halves"):
            drum = list(DRUMS)[DRUM_BAR.get("drum", pattern)]
            yield Reason("rhythm", f"the pattern of the {drum}", weight)
        elif kind == "part_bars":
            instrument = INSTRUMENTS[PART_BAR.get("instrument", pattern)]
            yield Reason("rhythm", f"the rhythms of the {instrument}", weight)
        elif kind == "bass_figures":
            yield Reason("bass", "the figures of the bass line", weight)


_WORDING: dict[str, Callable[[Terms, Features, NoteGrid], Iterator[Reason]]] = {
    "progressions": _progressions,
    "figures": _figures,
    "patterns": _patterns,
}
