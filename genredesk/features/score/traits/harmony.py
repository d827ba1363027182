"""Traits of the chords: their kinds, their motion, their pace and the form they make."""

import numpy as np

from genredesk.analysis.arrays import average, pitch_classes, steps
from genredesk.analysis.music_names import (
    CHORD_FAMILIES,
    FAMILY_OF_QUALITY,
    INTERVALS,
    TRIAD_OF_QUALITY,
)
from genredesk.features.score.note_grid import TICKS, Floats, NoteGrid
from genredesk.features.score.traits.counting import (
    Phrase,
    Traits,
    each,
    recurrence,
    share,
    shares,
    squash,
)
from genredesk.features.score.words import DEGREES
from genredesk.piece import QUALITIES

_SPOKEN = {"maj": "plain major", "min": "plain minor", "7": "dominant seventh", "5": "power"}
_SPOKEN |= {"maj6": "sixth", "9": "ninth", "11": "eleventh", "13": "thirteenth"}
_PACES = ("a beat or less", "half a bar", "a bar", "two bars", "longer than two bars")
_PACE_EDGES = np.array([0.36, 0.8, 1.4, 2.6])
_PERIODS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_TWELVE_BARS = np.array([0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0])
_TWELVE_BAR_WEIGHTS = np.array([1, 0, 1, 1, 3, 2, 2, 1, 3, 1, 2, 0]) / 17
_MOST_BARS = 192
_CHORUSES = 2 * (np.arange(_MOST_BARS)[:, None] + np.arange(12))  # in half bars, from each bar


def _vocabulary(layers: NoteGrid) -> list[Floats | list[float]] | None:
    if not layers.chord_count:
        return None
    qualities, degrees = np.divmod(layers.chord_words, 12)
    lengths = np.minimum(layers.chord_lengths, 8)
    families, triads = FAMILY_OF_QUALITY[qualities], TRIAD_OF_QUALITY[qualities]
    kinds = np.where(families == 2, 3, triads)
    motions = steps(layers.chord_roots) % 12
    inversions = layers.chord_inversions
    falls_a_fifth, dominant = motions == 5, kinds == 3
    resolves = falls_a_fifth & dominant[:-1]
    opening = layers.chord_words[:48]
    return [
        shares(qualities, len(QUALITIES), lengths),
        shares(families, len(CHORD_FAMILIES), lengths),
        shares(degrees, 12, lengths),
        shares(kinds * 12 + degrees, 48, lengths),
        shares(motions, 12),
        [
            share((inversions == 3) | (inversions == 4)),
            share(inversions == 7),
            share(inversions >= 10),
            share(layers.chord_is_tense),
            share(falls_a_fifth & (kinds[:-1] == 1) & dominant[1:]),
            share(resolves),
            share(resolves & dominant[1:]),
            squash(len(set(opening.tolist())), 10),
            squash(len(set(degrees[:48].tolist())), 6),
            recurrence(opening[2:] << 20 | opening[1:-1] << 10 | opening[:-2]),
            layers.hearing.key.minor,
            squash((len(layers.hearing.keys) - 1) / layers.chord_count, 0.02),
        ],
    ]


def _form(layers: NoteGrid) -> list[Floats | list[float]] | None:
    if not layers.chord_count or not layers.timed:
        return None
    bar = layers.bar_ticks / TICKS
    places = np.rint(layers.chord_beats * TICKS).astype(np.int64) % layers.bar_ticks
    bars = min(int(layers.hearing.length / bar) + 1, _MOST_BARS)
    roots = layers.roots_at(np.arange(0.1, bars, 0.5) * bar)
    used = shares(roots, 12)
    chance = float(used.dot(used))
    returns = [
        max(share(roots[2 * lag :] == roots[: -2 * lag]) - chance, 0) / (1.001 - chance)
        for lag in _PERIODS
    ]
    blues = 0.0
    if bars >= 12:
        choruses = roots.take(_CHORUSES[: bars - 11])
        fits = (pitch_classes(choruses - choruses[:, :1]) == _TWELVE_BARS) @ _TWELVE_BAR_WEIGHTS
        blues = float(average(np.sort(fits)[-max(bars // 24, 1) :])) ** 4
    return [
        shares(_PACE_EDGES.searchsorted(layers.chord_lengths / bar), len(_PACES)),
        returns,
        [blues, share(places == 0), share(places % TICKS != 0)],
    ]


TRAITS = [
    Traits(
        [
            *each("{} chords", (_SPOKEN.get(name, q.suffix) for name, q in QUALITIES.items())),
            *(Phrase(f"many {family}", f"few {family}") for family in CHORD_FAMILIES),
            *each("much time on chords of degree {}", DEGREES),
            *each("much time on {}", (d + s for s in ("", "m", "dim", "7") for d in DEGREES)),
            Phrase("chords that change colour over one root"),
            *each("roots that rise by a {}", INTERVALS[1:7]),
            *each("roots that fall by a {}", INTERVALS[5:0:-1]),
            Phrase("chords in first inversion", "chords in root position"),
            Phrase("chords in second inversion"),
            Phrase("chords with the seventh in the bass"),
            Phrase("altered and extended chords"),
            Phrase("many II-V moves", "few II-V moves"),
            Phrase("dominants that resolve down a fifth", "few dominant resolutions"),
            Phrase("chains of dominants"),
            Phrase("many different chords", "few different chords"),
            Phrase("chords on many degrees", "chords on few degrees"),
            Phrase("a chord loop that repeats", "progressions that seldom repeat"),
            Phrase("a minor key", "a major key"),
            Phrase("changes of key", "one key throughout"),
        ],
        _vocabulary,
    ),
    Traits(
        [
            *each("chords that last {}", _PACES),
            Phrase("one chord for bars on end"),
            *each("chords that come round every {} bars", _PERIODS[1:]),
            Phrase("twelve-bar blues form"),
            Phrase("chords that change on the bar line", "chords that change within the bar"),
            Phrase("chords pushed off the beat"),
        ],
        _form,
    ),
]
