import shutil

import numpy as np
import pytest
from PySide6.QtMultimedia import QMediaDevices

from genredesk.analysis.pipeline import analyse
from genredesk.library.db import history
from genredesk.library.labels import decisions
from genredesk.paths import RESOURCES
from genredesk.piece import Chord, Kind, Part, Piece
from genredesk.readers import read_pieces
from genredesk.ui.pane import synth
from genredesk.ui.pane.piano_roll import PianoRoll
from genredesk.ui.pane.player import Player


def test_probabilities_stand_under_their_domains(stocked):
    stocked.select("Canto")
    bars = [(bar.label, bar.depth) for bar in stocked.window.pane.probabilities.bars]
    assert bars == [("Popular", 0), ("Latin", 1), ("Folk", 1), ("Jazz", 0), ("Bossa nova", 1)]
    assert "Not sure\nThe best guess is Latin, at 45%." in stocked.words(stocked.window.pane)


def test_what_is_typed_goes_to_the_piece_it_was_typed_for(stocked, library):
    stocked.window.pane.editor.genres.setFocus()
    stocked.type("Fa")
    decisions.decide(library, stocked.table.pieces.ids[:1], tags=["live"])
    stocked.settle()
    stocked.type("do")
    stocked.table.select(stocked.table.pieces.ids[1])
    stocked.settle()
    assert stocked.by_title("Your genre") == {"Epistle": "Fado"}
    assert stocked.by_title("Tags") == {"Epistle": "live"}


def test_merely_looking_at_decided_pieces_changes_none(stocked, library):
    decisions.decide(library, stocked.table.pieces.ids[::2], ["Soul"], tags=["x"], note="y")
    stocked.settle()
    stocked.press("Down", "Down", "Down", "Up", "Ctrl+A", "Down", "F6", "F6")
    stocked.reopen()
    assert len(history.batches(library)) == 1


def test_many_pieces_get_a_genre_and_keep_their_own_tags(stocked, library):
    decisions.decide(library, stocked.table.pieces.ids[:1], tags=["live"])
    stocked.press("Ctrl+A", "F6")
    stocked.type("Fado")
    stocked.press("Tab")
    stocked.type("1960s")
    stocked.press("Return")
    assert stocked.column("Your genre") == ["Fado"] * 5
    assert stocked.column("Tags") == ["live; 1960s", *["1960s"] * 4]
    stocked.press("Ctrl+Z")
    assert stocked.by_title("Tags") == {"Epistle": "live"}


def sample(name):
    return analyse(read_pieces(RESOURCES / "samples" / name)[0])


def test_the_roll_goes_from_one_marked_passage_to_the_next(qtbot):
    roll, analysis = PianoRoll(), sample("Overdue Notice.mxl")
    qtbot.addWidget(roll)
    roll.show_analysis(analysis)
    plain = roll.grab().toImage()
    spans = ((2, 6), (64, 72))
    for beat in (2, 64, 2):
        roll.mark(spans)
        assert 0 <= roll.x_of(beat * synth.beat_seconds(analysis)) < roll.width() / 4
    assert roll.grab().toImage() != plain


def loudest_frequency(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * synth.RATE / len(samples)


def test_the_synthesiser_plays_the_notes_in_time():
    part = Part(np.arange(8.0), np.ones(8), np.array([69, 81] * 4), np.full(8, 80))
    analysis = analyse(Piece(Kind.SCORE, parts=[part], length=8))
    samples, beat = synth.render(analysis), int(synth.beat_seconds(analysis) * synth.RATE)
    assert loudest_frequency(samples[:beat]) == pytest.approx(440, abs=3)
    assert loudest_frequency(samples[beat : 2 * beat]) == pytest.approx(880, abs=3)
    assert 0.5 < np.abs(samples).max() <= 1


def test_a_chart_without_notes_still_sounds():
    chords = [Chord(4.0 * bar, root) for bar, root in enumerate([0, 5, None, 7])]
    assert np.abs(synth.render(analyse(Piece(Kind.CHART, chords=chords, length=16)))).max() > 0.5


def test_without_a_sound_output_playing_says_so(qtbot, qapp, monkeypatch):
    monkeypatch.setattr(QMediaDevices, "audioOutputs", list)
    player = Player(qapp)
    with qtbot.waitSignal(player.failed) as failure:
        player.play(b"", 0)
    assert "No sound output" in failure.args[0] and not player.is_loaded


def test_a_score_and_a_recording_play_from_where_the_playhead_is(driver, tmp_path, monkeypatch):
    # Qt plays on, silently, where the output that it was promised is not there.
    monkeypatch.setattr(QMediaDevices, "audioOutputs", lambda: ["speakers"])
    (tmp_path / "music").mkdir()
    shutil.copy(RESOURCES / "samples" / "Overdue Notice.mxl", tmp_path / "music")
    (tmp_path / "music" / "Tape.wav").write_bytes(synth.as_wav(sample("Iron Stacks.mid")))
    driver.open().drop(tmp_path / "music")
    driver.settle()
    listening = driver.window.pane.listening
    for title, timeline in (("Overdue Notice", listening.roll), ("Tape", listening.waveform)):
        driver.select(title)
        assert not listening.player.is_playing
        driver.wait_until(lambda timeline=timeline: not timeline.is_empty)
        timeline.setFocus()
        driver.press("Right", "Right", "Space")
        driver.wait_until(lambda timeline=timeline: timeline.playhead != 10)
        assert listening.player.is_playing and 9.9 < timeline.playhead < 15


def test_a_completion_is_not_left_open_over_another_piece(stocked):
    genres = stocked.window.pane.editor.genres
    genres.setFocus()
    stocked.type("Soul")
    assert genres.popup.isVisible()
    stocked.table.select(stocked.table.pieces.ids[1])
    assert not genres.popup.isVisible()


def test_a_decided_piece_leads_with_the_decision(stocked, library):
    stocked.select("Canto")
    decisions.decide(library, stocked.table.selected_ids(), ["soul"])
    stocked.settle()
    assert "Soul, as you decided\nThe best guess is Latin" in stocked.words(stocked.window.pane)
