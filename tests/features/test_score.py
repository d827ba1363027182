from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.features.score.extract import score_features
from genredesk.features.score.traits import PHRASES
from genredesk.features.storage import pack, unpack
from genredesk.piece import Chord, Kind, Metre, Piece
from tests.features.little_band import POP, band, part

UP_AND_DOWN = [60, 62, 64, 65, 67, 69, 71, 72, 71, 69, 67, 65, 64, 62]


def line(pitches, length=1.0, **fields):
    notes = [(place * length, length, pitch) for place, pitch in enumerate(pitches)]
    return part(notes, **fields)


def played(*parts):
    return Piece(Kind.MIDI, parts=list(parts), length=max(p.onsets[-1] for p in parts) + 1)


def trait(features, phrase):
    return (features["traits"][[one.high for one in PHRASES].index(phrase)] / 255) ** 2


@pytest.mark.parametrize(
    "piece",
    [
        band(POP[:4]),
        played(line(UP_AND_DOWN * 8)),
        played(line(UP_AND_DOWN * 8), line([pitch - 12 for pitch in UP_AND_DOWN * 8])),
        played(line([*range(48, 84), *range(84, 48, -1)] * 3, 0.5)),
        played(line([76, 77, 77, 77] * 40, is_drum=True)),
        played(line([84, 72, 72, 72] * 40)),
        Piece(Kind.CHART, chords=[Chord(0, 0), Chord(4, 7)], length=8, timed=False),
    ],
    ids=["four bars", "scale", "two hands", "chromatic", "click", "pitched click", "two chords"],
)
def test_too_little_music_has_no_features(piece):
    assert score_features(piece) == {}


def test_traits_say_what_they_measure():
    blues = [(root, "7") for root in (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0)] * 2
    features = score_features(band(blues))
    assert trait(features, "twelve-bar blues form") > 0.9
    assert trait(features, "chords that come round every 12 bars") > 0.9
    assert trait(features, "snare drum on beat 2") == trait(features, "4/4 time") == 1
    assert trait(features, "snare drum on beat 1") == trait(features, "3/4 time") == 0
    assert trait(features, "a bass line in quarter notes") == 1
    assert trait(features, "flute") > 0 == trait(features, "banjo")
    assert trait(score_features(band(POP * 3)), "twelve-bar blues form") < 0.3


@given(st.integers(-6, 6))
def test_transposing_changes_no_feature(semitones):
    piece = band(POP * 2)
    moved = [p if p.is_drum else replace(p, pitches=p.pitches + semitones) for p in piece.parts]
    before, after = score_features(piece), score_features(replace(piece, parts=moved))
    assert pack(before) == pack(after)


notes = st.lists(
    st.tuples(st.floats(0, 90), st.floats(0, 9), st.integers(0, 127)), min_size=25, max_size=60
)


@given(st.lists(st.tuples(notes, st.booleans()), min_size=1, max_size=3), st.integers(1, 13))
def test_any_notes_give_features_that_survive_storage(parts, beats):
    piece = played(*(part(notes, is_drum=is_drum) for notes, is_drum in parts))
    features = score_features(replace(piece, metres=[Metre(0, beats, 8)]))
    assert not features or len(features["traits"]) == len(PHRASES)
    stored = unpack(pack(features))
    assert stored.keys() == features.keys()
    assert all(np.array_equal(stored[name], features[name]) for name in stored)


@pytest.mark.parametrize("metre", [Metre(0, 12, 8), Metre(0, 9, 8), Metre(0, 4, 2)])
def test_four_long_bars_are_enough(metre):
    eighths = round(8 * metre.bar_beats)
    tune = line(([67, 71, 74, 76, 72, 69, 74, 62] * 8)[:eighths], 0.5)
    assert score_features(Piece(Kind.SCORE, parts=[tune], metres=[metre], length=eighths / 2))
