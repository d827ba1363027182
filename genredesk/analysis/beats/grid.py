"""Laying the music's own beats and bars over the file's."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from genredesk.analysis.beats.tracking import Accents, track_beats
from genredesk.analysis.chords.changes import phase_means
from genredesk.analysis.notes import VoiceNotes
from genredesk.array_types import Floats, Integers
from genredesk.piece import Kind, Metre, Piece, Tempo

COMMON_TIME = Metre(0.0, 4, 4)
_PHASES = 48
_SUBDIVISION_WAVES = np.exp(2j * np.pi * np.outer(range(_PHASES), [1, 2, 3, 4, 6, 8, 12]) / _PHASES)
_NEARNESS = np.array([np.roll([1.0, 2, 3, 2, 1] + [0] * 43, n - 2) for n in range(_PHASES)])
_ON_GRID = 0.25  # how closely onsets must gather on some subdivision, from 0 to 1
_STEADY = 0.65  # and how closely overall, as a share of how closely within each stretch
_STRETCHES = 6
_FEWEST_NOTES = 48
_SETTLED_BARS = 8
_DRUM_ACCENTS = np.full(128, 0.15)
_DRUM_ACCENTS[[35, 36, 37, 38, 39, 40]] = 1.2, 1.2, 0.6, 1, 0.8, 1
_HEIGHT_ACCENTS = 0.35 + np.exp(np.arange(128) / -8)


class BeatGrid(NamedTuple):
    """Points at which the file's beats and the musical ones meet, with straight lines between."""

    file: Floats
    musical: Floats
    metre: Metre
    tempo: float | None
    tracked: bool = False

    def place(self, onsets: Floats, durations: Floats) -> tuple[Floats, Floats]:
        """Onsets and durations in the file's beats, as musical beats."""
        if len(self.file) == 2 and not self.tracked:
            return onsets + self.musical[0], durations
        musical = np.interp(onsets, self.file, self.musical)
        if self.tracked:
            durations = np.interp(onsets + durations, self.file, self.musical) - musical
        return musical, durations


def pulse_of(metre: Metre) -> float:
    """The beats in a felt pulse: a dotted quarter in compound metres, else a quarter."""
    return 1.5 if metre.denominator == 8 and metre.numerator % 3 == 0 else 1.0


def find_grid(piece: Piece, notes: VoiceNotes, drums: VoiceNotes, length: float) -> BeatGrid:
    """The beats. Where the bar lines of a MIDI file fall is settled later, from its chords."""
    grid = written_grid(piece, length)
    if piece.kind != Kind.MIDI or len(notes) + len(drums) < _FEWEST_NOTES:
        return grid
    onsets = np.concatenate([notes.onsets, drums.onsets])
    phases = phases_of(onsets, grid)
    if not is_on_grid(onsets, phases):
        return _tracked_grid(piece, notes, drums, length) or grid
    weights = np.bincount(phases, _weights(notes, drums, notes.durations), _PHASES)
    around = weights @ _NEARNESS
    if around[0] > 0.5 * around.max():
        return grid
    shift = -int(around.argmax()) % _PHASES / _PHASES * pulse_of(grid.metre)
    return grid._replace(musical=grid.musical + shift)


def phases_of(onsets: Floats, grid: BeatGrid) -> Integers:
    """Where each onset, in file beats, falls within the pulse: a whole number of 48ths."""
    steps = grid.place(onsets, onsets)[0] * (_PHASES / pulse_of(grid.metre))
    nearest = (steps + 0.5).astype(np.intp)
    return nearest - nearest // _PHASES * _PHASES  # quicker than %


def is_on_grid(onsets: Floats, phases: Integers) -> bool:
    """Whether onsets gather on a subdivision of the pulse, without drifting through the piece.

    The measure is the vector strength of their phases, overall and within each stretch.
    """
    stretches = (onsets * (_STRETCHES / (onsets.max() + 1))).astype(np.intp)
    found = np.bincount(stretches * _PHASES + phases, minlength=_STRETCHES * _PHASES)
    waves = found.reshape(_STRETCHES, _PHASES) @ _SUBDIVISION_WAVES
    overall, locally = abs(waves.sum(axis=0)).max(), abs(waves).sum(axis=0).max()
    return bool(overall >= max(_ON_GRID * len(phases), _STEADY * locally))


def _weights(notes: VoiceNotes, drums: VoiceNotes, lengths: Floats) -> Floats:
    """How strongly each note marks a beat: long and low ones do, and kick and snare drums."""
    pitched = np.minimum(lengths + 0.1, 2) * _HEIGHT_ACCENTS.take(notes.heights)
    return np.concatenate([pitched, _DRUM_ACCENTS.take(drums.pitches)])


def written_grid(piece: Piece, length: float) -> BeatGrid:
    """The file's beats, with silence let in after odd bars to keep the main metre's in step."""
    sections = [COMMON_TIME]
    for metre in piece.metres:
        if metre.beat < length and metre.bar_beats > 0 and metre[1:] != sections[-1][1:]:
            sections.append(metre)
    spans = list(zip(sections, [*(metre.beat for metre in sections[1:]), length], strict=True))
    lasting: dict[Metre, float] = {}
    for metre, end in spans:
        sign = Metre(0.0, *metre[1:])
        lasting[sign] = lasting.get(sign, 0) + end - metre.beat
    main = max(lasting, key=lasting.__getitem__)
    bar = main.bar_beats
    shift = -piece.pickup % bar
    points = [(0.0, shift)]
    for metre, end in spans:
        if metre[1:] == main[1:] and metre.beat > 0 and end - metre.beat >= _SETTLED_BARS * bar:
            gap = round(-(metre.beat + shift) % bar, 6) % bar
            if gap and metre.beat <= bar:  # a pickup, written as a short bar
                shift += gap
                points = [(0.0, shift)]
            elif gap:
                points += [(metre.beat, metre.beat + shift), (metre.beat, metre.beat + shift + gap)]
                shift += gap
    file, musical = np.array([*points, (length, length + shift)]).T
    return BeatGrid(file, musical, main, _main_tempo(piece, length))


def _tempo_map(piece: Piece, length: float) -> tuple[Floats, Floats]:
    """The beats at which the tempo is set, then the end; and the tempo between each two."""
    marks = np.fromiter(chain(*piece.tempos or [Tempo(0.0, 120.0)], [length]), np.float64)
    marks[0] = 0
    return np.minimum(marks[::2], length), marks[1::2]


def _main_tempo(piece: Piece, length: float) -> float | None:
    """The median over the piece's beats."""
    if len(piece.tempos) < 2:
        return piece.tempos[0].quarters_per_minute if piece.tempos else None
    beats, tempos = _tempo_map(piece, length)
    order = tempos.argsort()
    reached = (beats[1:] - beats[:-1])[order].cumsum()
    return float(tempos[order[reached.searchsorted(reached[-1] / 2)]])


def accents_in_seconds(
    piece: Piece, notes: VoiceNotes, drums: VoiceNotes, length: float
) -> tuple[Accents, Floats, Floats]:
    """The onsets in seconds with their salience, and the tempo map as (beats, seconds)."""
    beats, tempos = _tempo_map(piece, length)
    seconds = np.append(0, (np.diff(beats) * 60 / tempos).cumsum())
    times = np.interp(np.concatenate([notes.onsets, drums.onsets]), beats, seconds)
    lasting = np.interp(notes.onsets + notes.durations, beats, seconds) - times[: len(notes)]
    loudness = np.concatenate([notes.velocities, drums.velocities]) + 1
    weights = _weights(notes, drums, 2 * lasting) * loudness / loudness.mean()
    return Accents(times, weights), beats, seconds


def _tracked_grid(
    piece: Piece, notes: VoiceNotes, drums: VoiceNotes, length: float
) -> BeatGrid | None:
    accents, beats, seconds = accents_in_seconds(piece, notes, drums, length)
    found = track_beats(accents, seconds[-1])
    if found is None:
        return None
    times, musical = found
    tempo = float(np.median(np.diff(musical) / np.diff(times)) * 60)
    file = np.interp(times, seconds, beats)
    return BeatGrid(file, musical, COMMON_TIME, tempo, tracked=True)


def find_bars(grid: BeatGrid, stresses: Floats) -> tuple[Metre, float]:
    """The metre, and the beats to add so that bars begin on its stressed pulses.

    `stresses` has a value for each pulse. What a file states stands unless the music clearly says
    otherwise.
    """
    metre, pulse = grid.metre, pulse_of(grid.metre)
    if len(stresses) < 4 * _SETTLED_BARS or metre.bar_beats % pulse:
        return metre, 0.0
    unknown = grid.tracked or metre.bar_beats == 1
    if unknown or metre == COMMON_TIME:
        in_three, in_four = (max(means) - min(means) for means in phase_means(stresses, (3, 4)))
        is_waltz = in_three > (1.3 * in_four + 0.05 if unknown else 3 * in_four + 0.2)
        metre = Metre(0.0, 3, 4) if is_waltz else COMMON_TIME
    period = int(metre.bar_beats / pulse)
    [means] = phase_means(stresses, [period])
    if not unknown and max(means) < 1.5 * means[0] + 0.1:
        return metre, 0.0
    return metre, -means.index(max(means)) % period * pulse
