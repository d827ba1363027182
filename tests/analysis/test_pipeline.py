from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.analysis.pipeline import analyse
from genredesk.features.score.words import chord_words, melody_words
from genredesk.piece import QUALITIES, Chord, Key, Kind, Metre, Piece, Tempo
from tests.features.little_band import POP, band, part


def names(analysis):
    return [(chord.root, chord.quality) for chord in analysis.chords if chord.root is not None]


def words(piece):
    analysis = analyse(piece)
    return chord_words(analysis).tolist(), melody_words(analysis.melody).tolist()


def chart(chords, **fields):
    symbols = [Chord(4.0 * bar, *chord) for bar, chord in enumerate(chords)]
    return Piece(Kind.CHART, chords=symbols, length=4.0 * len(chords), **fields)


def test_a_band():
    analysis = analyse(band(POP))
    assert names(analysis) == POP
    assert [chord.beat for chord in analysis.chords] == list(range(0, 32, 4))
    assert (analysis.key, analysis.tempo, analysis.chords_written) == (Key(0), 120, False)
    assert (analysis.melody.track, analysis.melody.channel, analysis.bass.track) == (3, 5, 2)


def test_sevenths():
    changes = [(2, "min7"), (7, "7"), (0, "maj7"), (1, "dim7"), (11, "hdim7"), (4, "7"), (9, "min")]
    assert names(analyse(band(changes))) == changes


def test_power_chords():
    roots = [40, 43, 45, 43] * 2
    riff = [(n / 2, 0.45, roots[n // 8] + up) for n in range(64) for up in (0, 7, 12)]
    heard = names(analyse(Piece(Kind.MIDI, parts=[part(riff)])))
    assert heard == [(root % 12, "5") for root in roots]


def test_an_inversion_names_its_bass():
    voicings = [(36, 60, 64, 67), (35, 59, 62, 67), (33, 60, 64, 69), (41, 60, 65, 69)]
    notes = [(4 * bar, 4, pitch) for bar, voicing in enumerate(voicings) for pitch in voicing]
    assert analyse(Piece(Kind.SCORE, parts=[part(notes)])).chords[1] == Chord(4, 7, "maj", bass=11)


def test_written_symbols_win_and_repeats_merge():
    piece = band(POP)
    piece.chords = [Chord(0, 2, "13"), Chord(4, 2, "13", bass=6), Chord(8, None), Chord(12, 7)]
    analysis = analyse(piece)
    assert analysis.chords_written
    assert analysis.chords == [Chord(0, 2, "13"), Chord(8, None), Chord(12, 7)]


def test_a_charts_key_comes_from_its_chords_not_its_signature():
    minor = [(0, "min"), (5, "min"), (7, "7"), (0, "min")] * 2
    analysis = analyse(chart(minor, key=Key(6), timed=False))
    assert (analysis.key, analysis.melody, analysis.tempo) == (Key(0, minor=True), None, None)


def test_a_change_of_key_keeps_the_words():
    verse = POP[:4] * 4 + POP[4:]
    analysis = analyse(band(verse * 2 + [((root + 1) % 12, quality) for root, quality in verse]))
    assert (analysis.keys, analysis.key) == ([(0, Key(0)), (160, Key(1))], Key(0))
    assert analysis.key_at(170) == Key(1)
    assert chord_words(analysis)[-20:].tolist() == chord_words(analysis)[:20].tolist()


def test_a_lone_line_has_a_key_but_no_chords():
    tune = [67, 71, 74, 72, 71, 69, 66, 62, 67, 69, 71, 72, 74, 69, 66, 67]
    analysis = analyse(Piece(Kind.SCORE, parts=[part([(n, 1, p) for n, p in enumerate(tune)])]))
    assert (analysis.key, analysis.chords, analysis.bass) == (Key(7), [], None)
    assert analysis.melody.pitches.tolist() == tune


def test_the_melody_of_one_part_is_its_top_line():
    notes = [(0, 2, 72), (2, 2, 74), *((n / 2, 0.5, 55 + n % 3 * 4) for n in range(8))]
    assert analyse(Piece(Kind.SCORE, parts=[part(notes)])).melody.pitches.tolist() == [72, 74]


def test_drums_are_never_the_melody():
    piece = band(POP)
    analysis = analyse(replace(piece, parts=piece.parts[:1]))
    assert (analysis.melody, analysis.chords, len(analysis.parts)) == (None, [], 1)


def test_names_are_no_evidence():
    piece = band(POP)
    piece.parts[1].name = "Melody"
    assert analyse(piece).melody.track == 3


@pytest.mark.parametrize("start", [1, 2.5, 3.25])
def test_bar_lines_follow_the_music(start):
    analysis = analyse(band(POP * 2, start=start))
    beats = np.array([chord.beat for chord in analysis.chords])
    assert not (beats % 4).any()
    assert analysis.file_beats(beats)[0] == start
    assert analysis.melody.onsets[0] == analysis.parts[3].onsets[0] == beats[0]


def test_a_pickup_and_an_odd_bar_leave_bar_lines_in_step():
    metres = [Metre(0, 4, 4), Metre(5, 2, 4), Metre(7, 4, 4)]
    line = part([(0, 1, 60), (1, 1, 62), (7, 40, 64)])
    analysis = analyse(Piece(Kind.SCORE, parts=[line], metres=metres, pickup=1))
    assert analysis.parts[0].onsets.tolist() == [3, 4, 12]
    assert analysis.file_beats(analysis.parts[0].onsets).tolist() == [0, 1, 7]


def test_a_waltz_without_a_time_signature():
    assert analyse(band(POP * 3, bar=3)).metre == Metre(0, 3, 4)


@pytest.mark.parametrize(("stretch", "sway"), [(1.003, 0), (1.137, 0), (0.91, 0.3)])
def test_the_beat_of_a_live_performance_is_found(stretch, sway):
    def played(beats):
        return 0.7 + beats * stretch + sway * np.sin(beats / 9)

    piece = band(POP * 6)
    for old in piece.parts:
        old.onsets, old.durations = played(old.onsets), old.durations * stretch
    analysis = analyse(piece)
    assert analysis.tempo == pytest.approx(120 / stretch, rel=0.03)
    bass = analysis.bass.onsets
    assert bass - 4 * round(bass[0] / 4) == pytest.approx(np.arange(192), abs=0.08)
    assert names(analysis)[:8] == POP


progressions = st.lists(
    st.tuples(st.integers(0, 11), st.sampled_from(["maj", "min", "7", "min7", "dim", "sus4"])),
    min_size=4,
    max_size=24,
)


@given(progressions, st.integers(-12, 12))
def test_transposing_keeps_the_words(chords, up):
    piece = band(chords)
    moved = [p if p.is_drum else replace(p, pitches=p.pitches + up) for p in piece.parts]
    assert words(replace(piece, parts=moved)) == words(piece)


any_notes = st.tuples(st.floats(0, 60) | st.floats(0, 5000), st.floats(0, 40), st.integers(0, 127))
any_parts = st.builds(
    part,
    st.lists(any_notes, max_size=70),
    is_drum=st.booleans(),
    channel=st.none() | st.integers(0, 1),
)
any_note = st.none() | st.integers(0, 11)
any_chords = st.builds(
    Chord, st.floats(0, 99), any_note, st.sampled_from(list(QUALITIES)), any_note
)
any_metres = st.builds(Metre, st.floats(0, 99), st.integers(1, 13), st.sampled_from([1, 4, 8, 64]))
any_tempos = st.builds(Tempo, st.floats(0, 99), st.floats(4, 6e7))


def in_order(events):
    return st.lists(events, max_size=4).map(lambda some: sorted(some, key=lambda one: one.beat))


@pytest.mark.filterwarnings("error")
@given(
    st.builds(
        Piece,
        st.sampled_from([Kind.MIDI, Kind.SCORE]),
        parts=st.lists(any_parts, max_size=4),
        chords=in_order(any_chords),
        metres=in_order(any_metres),
        tempos=in_order(any_tempos),
    )
)
def test_any_piece_can_be_heard(piece):
    analysis = analyse(piece)
    assert analysis.keys[0][0] == 0
    assert analysis.key in dict(analysis.keys).values()
    for times in (
        analysis.grid.musical,
        analysis.grid.file,
        [chord.beat for chord in analysis.chords],
    ):
        assert (np.diff(times, prepend=0) >= 0).all()
    assert len(chord_words(analysis)) == len(names(analysis))
    assert (analysis.melody is None) == all(p.is_drum or not len(p) for p in piece.parts)
    if analysis.melody:
        assert (np.diff(analysis.melody.onsets) > 0).all()
