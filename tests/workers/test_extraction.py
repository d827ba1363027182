import numpy as np
import pytest

from genredesk.analysis import pipeline
from genredesk.features.extract import extract
from genredesk.readers import read_pieces
from genredesk.stored_paths import absolute
from genredesk.workers import extraction
from genredesk.workers.extraction import Source, extracted
from tests.features.little_band import POP, band
from tests.midi_export import as_midi
from tests.styled_tunes import write_tunes


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """Files that take different ways through analysis, all read before any is analysed."""
    monkeypatch.setattr(extraction, "_READING_SECONDS", 60)
    monkeypatch.setattr(extraction, "in_time", enumerate)
    jigs, standards = write_tunes(tmp_path, "jig", 2), write_tunes(tmp_path, "standard", 3)
    (book := tmp_path / "book.abc").write_text("\n".join(path.read_text() for path in standards))
    (song := tmp_path / "song.mid").write_bytes(as_midi(band(POP * 3)))
    (short := tmp_path / "short.abc").write_text("X:1\nK:C\nCDEF|\n")
    (empty := tmp_path / "empty.mid").touch()
    return [jigs[0], book, empty, short, song, jigs[1]]


def run(paths, beat=lambda _: None):
    return [found for _, found in extracted([Source(absolute(path)) for path in paths], beat)]


@pytest.mark.parametrize("together", [2, 48])
def test_pieces_heard_together_have_the_features_of_each_alone(paths, monkeypatch, together):
    monkeypatch.setattr(extraction, "_MOST_PIECES", together)
    files = run(paths)
    assert str(files.pop(2)) == "the file is empty"
    alone = [[extract(piece) for piece in read_pieces(path)] for path in paths[:2] + paths[3:]]
    np.testing.assert_equal([[features for _, features in file] for file in files], alone)


def test_a_fault_midway_is_blamed_on_its_own_piece(paths, monkeypatch):
    beats, blamed = [], []

    def faulty(*_):
        blamed.append(beats[-1])
        raise ZeroDivisionError("oh")

    monkeypatch.setattr(pipeline, "recognise", faulty)
    files = run(paths, beats.append)
    [(song, features)] = files[4]
    assert blamed == [4] and features == {} and "ZeroDivisionError" in song.error
    assert all(features and not piece.error for piece, features in files[0] + files[1] + files[5])
