"""Small pieces whose key, chords, melody and beat are known."""

import numpy as np

from genredesk.piece import QUALITIES, Kind, Part, Piece, Tempo

POP = [(0, "maj"), (9, "min"), (5, "maj"), (7, "7"), (0, "maj"), (5, "maj"), (7, "maj"), (0, "maj")]


def part(notes, **fields):
    """From (onset, duration, pitch)."""
    onsets, durations, pitches = np.array(sorted(notes), dtype=float).reshape(-1, 3).T
    return Part(onsets, durations, pitches.astype(np.int64), np.full(len(onsets), 80), **fields)


def band(chords, *, bar=4, start=0.0):
    """Drums, block chords, a bass and, on track 3, a tune. One chord a bar."""
    drums, block, bass, tune = [], [], [], []
    for place, (root, quality) in enumerate(chords):
        beat, tones = start + place * bar, QUALITIES[quality].intervals
        drums += [(beat + count, 0.1, 38 if count % 2 else 36) for count in range(bar)]
        drums += [(beat + count / 2, 0.1, 42) for count in range(2 * bar)]
        block += [(beat, bar, 48 + root + tone) for tone in tones]
        bass += [(beat + count, 0.9, 33 + (root - 9) % 12) for count in range(bar)]
        low, high = sorted(67 + (root + tone - 7) % 12 for tone in tones)[:2]
        phrase = [(0, 1, high), (1, 0.5, high), (1.5, 0.5, low + 2), (2, bar - 2.2, low)]
        tune += [(beat + at, length, pitch) for at, length, pitch in phrase[: 4 - place % 2 * 2]]
    parts = [
        part(drums, is_drum=True, track=0, channel=9),
        part(block, program=0, track=1, channel=0),
        part(bass, program=33, track=2, channel=1),
        part(tune, program=73, track=3, channel=5),
    ]
    return Piece(Kind.MIDI, parts=parts, tempos=[Tempo(0, 120)], length=start + len(chords) * bar)
