"""Finds the lead sheet in a file whose chord symbols were saved as blocks of notes.

Notation programs export MIDI that way. The blocks are not an arrangement, so their voicing is no
evidence; read as symbols again, they give the words and traits of the score they came from.
"""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.arrays import run_starts, spans
from genredesk.piece import QUALITIES, Chord, Kind, Part, Piece, joined

_MOST_PARTS = 3  # melody, chords, and their bass notes
_FEWEST_BLOCKS = 4
_TONES = {name: set(quality.intervals) for name, quality in QUALITIES.items()}
_TENSIONS = {1, 2, 3, 5, 6, 8, 9}
_WORST_FIT = 3.0
_EXCEPTIONS = 0.12  # the share of blocks that may be something else


def with_chord_symbols(piece: Piece) -> Piece:
    """The piece as a lead sheet if it is one line over plain blocks; else the piece itself."""
    parts = [part for part in piece.parts if len(part)]
    if piece.chords or not 0 < len(parts) <= _MOST_PARTS or any(part.is_drum for part in parts):
        return piece
    lines = [part for part in parts if (part.onsets[1:] > part.onsets[:-1]).all()]
    if len(lines) == len(parts):
        return piece
    melody = max(lines, key=lambda part: part.pitches.mean(), default=None)
    others = [part for part in parts if part is not melody]
    onsets = np.sort(np.concatenate([part.onsets for part in others]))
    starts = run_starts(onsets)
    sizes = spans(starts, len(onsets))
    is_block = sizes >= 3
    strays = np.count_nonzero(sizes == 2 if melody is None else ~is_block)
    if is_block.sum() < _FEWEST_BLOCKS or strays > _EXCEPTIONS * is_block.sum():
        return piece
    rest = _merged(others)
    if melody is None and (sizes == 1).sum() > _EXCEPTIONS * is_block.sum():
        sung = _tops_in_melody(rest, starts, sizes)
        melody = rest.taken((starts + sizes - 1)[sung])
        sizes = sizes - sung
    blocks = [
        (float(rest.onsets[start]), rest.pitches[start : start + size].tolist())
        for start, size in zip(starts[is_block].tolist(), sizes[is_block].tolist(), strict=True)
    ]
    chords = [chord for beat, pitches in blocks if (chord := _named(beat, pitches))]
    bar = piece.metres[-1].bar_beats if piece.metres else 4.0
    strummed = sum(
        first[1:] == second[1:] and then - now < bar / 2  # whatever the bass does under them
        for (now, first), (then, second) in pairwise(blocks)
    )
    if len(blocks) - len(chords) + strummed > _EXCEPTIONS * len(blocks):
        return piece
    return replace(
        piece,
        kind=Kind.CHART if melody is None else Kind.SCORE,
        parts=[] if melody is None else [melody],
        chords=chords,
        pickup=piece.pickup or _pickup(chords, bar),
        length=max(piece.length, chords[-1].beat + bar / 2),
    )


def _merged(parts: list[Part]) -> Part:
    """Their notes in one part, sorted by onset and then by pitch."""
    whole = joined(parts)
    return whole.taken(np.lexsort((whole.pitches, whole.onsets)))


def _tops_in_melody(
    notes: Part, starts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Where melody and blocks share a part: whether each onset's top note is the melody's."""
    tops = starts + sizes - 1
    until_next = np.diff(notes.onsets[starts], append=np.inf)
    apart = notes.pitches[tops] - notes.pitches[tops - 1] > 4
    moves_on = notes.durations[tops] <= until_next + 1e-3
    own_length = notes.durations[tops] != notes.durations[tops - 1]
    stands_out = (apart | (moves_on & own_length)) & (notes.durations[tops] > 0)
    sung: NDArray[np.bool_] = (sizes < 3) | ((sizes > 3) & stands_out)
    return sung


def _named(beat: float, pitches: list[int]) -> Chord | None:
    bass = pitches[0]
    upper = [(pitch - bass) % 12 for pitch in pitches[1:]]
    if len(set(upper)) < len(upper):
        return None  # a doubled note is a player's voicing
    if (fit := _best_fit(tuple(upper))) is None:
        return None
    root, quality, tensions = fit
    return Chord(beat, (bass + root) % 12, quality, bass % 12 if root else None, tensions)


@cache
def _best_fit(upper: tuple[int, ...]) -> tuple[int, str, tuple[int, ...]] | None:
    """The root above the bass, the quality and the tensions that spell these notes most simply."""
    fits = []
    for place, root in enumerate(dict.fromkeys((0, *upper))):
        bass = -root % 12
        steps = {(note - root) % 12 for note in upper} | {bass}
        for name, tones in _TONES.items():
            if not tones <= steps | {7}:  # only the fifth may be left out
                continue
            added = steps - tones - {bass}
            cost = 0.8 * len(tones - steps)
            cost += sum(1.0 if tone in _TENSIONS else 3.5 for tone in added)
            cost += (0.3 if bass in tones else 0.7) * (root != 0) + 0.01 * place
            fits.append((cost, root, name, tuple(sorted(added))))
    return min(fits)[1:] if fits and min(fits)[0] <= _WORST_FIT else None


def _pickup(chords: list[Chord], bar: float) -> float:
    """MIDI keeps no pickup. Bar lines fall where the most, and the longest, chords begin."""
    weights: dict[float, float] = {0.0: 1.0}
    for chord, following in pairwise(chords):
        place = round(chord.beat % bar, 3)
        weights[place] = weights.get(place, 0) + min(following.beat - chord.beat, bar)
    return max(weights, key=weights.__getitem__)
