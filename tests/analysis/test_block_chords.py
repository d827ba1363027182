from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.analysis.chords.blocks import with_chord_symbols
from genredesk.features.score.extract import score_features
from genredesk.piece import Chord, Kind, Piece
from genredesk.readers.midi import smf as midi
from tests.features.little_band import POP, band, part
from tests.midi_export import as_midi, voiced

QUALITIES = ["maj", "min", "7", "maj7", "min7", "hdim7", "dim7", "maj6", "sus4", "9", "13"]
TUNE = [(beat, 1, 72 + beat * 5 % 12) for beat in range(33)]


def lead_sheet(chords, pickup=0):
    chords = [Chord(pickup + 4.0 * bar, *chord) for bar, chord in enumerate(chords)]
    return Piece(Kind.SCORE, parts=[part(TUNE, track=0)], chords=chords, pickup=pickup, length=33)


@given(st.lists(st.tuples(st.integers(0, 11), st.sampled_from(QUALITIES)), min_size=8, max_size=8))
def test_exported_symbols_come_back(chords):
    sheet = lead_sheet(chords)
    assert with_chord_symbols(midi.read(as_midi(sheet))[0]).chords == sheet.chords


@pytest.mark.parametrize("pickup", [0, 1])
def test_a_lead_sheet_and_its_export_have_the_same_features(pickup):
    sheet = lead_sheet(POP, pickup)
    written, exported = score_features(sheet), score_features(midi.read(as_midi(sheet))[0])
    assert written.keys() == exported.keys() >= {"chords", "melody"}
    assert all(np.array_equal(written[name], exported[name]) for name in written)


def test_melody_and_blocks_in_one_part_are_told_apart():
    sheet = lead_sheet(POP)
    blocks = [(chord.beat, 4, pitch) for chord in sheet.chords for pitch in voiced(chord)]
    found = with_chord_symbols(Piece(Kind.MIDI, parts=[part(TUNE + blocks)], length=33))
    assert found.chords == sheet.chords
    assert found.parts[0].pitches.tolist() == [pitch for _, _, pitch in TUNE]


def test_arrangements_are_left_as_they_are():
    strummed = [(beat / 2, 0.5, pitch) for beat in range(64) for pitch in (48, 52, 55)]
    guitar = Piece(Kind.MIDI, parts=[part(TUNE), part(strummed)], length=33)
    without_drums = replace(band(POP), parts=band(POP).parts[1:])
    for piece in (guitar, band(POP), without_drums):
        assert with_chord_symbols(piece) is piece


def test_chords_that_music21_exports_with_no_length_all_come_back(tmp_path):
    from music21 import harmony, note, stream

    score, names = stream.Part(), ["C", "Am7", "F", "G7", "E7", "Dm", "B-", "C"]
    for bar, name in enumerate(names):
        score.insert(4 * bar, harmony.ChordSymbol(name))
    for beat, _, pitch in TUNE:
        score.insert(beat, note.Note(pitch))
    found = with_chord_symbols(midi.read(score.write("midi", tmp_path / "a.mid").read_bytes())[0])
    assert [chord.root for chord in found.chords] == [0, 9, 5, 7, 4, 2, 10, 0]
    assert len(found.parts[0]) == len(TUNE)
