import pytest

from tests.library import stock


def test_a_doubtful_encoding_is_chosen_by_its_letters(stocked, library, tmp_path, monkeypatch):
    file = tmp_path / "genres.csv"
    monkeypatch.setattr("genredesk.ui.commands.exchange.pick_file", lambda *_: file)
    file.write_bytes("artist,title,genre,note\nCy,Drift,Bop,Pieśń".encode("cp1250"))
    stocked.press("Ctrl+I")
    assert stocked.by_title("Your genre") == {}
    for _ in range(stocked.dialog.encodings.count()):
        if stocked.dialog.letters.toPlainText() != "Line 2: Pieśń":
            stocked.press("Down")
    stocked.press("Return", "Esc")
    assert stock.row(library, 3).note == "Pieśń"


@pytest.mark.parametrize(("key", "genres"), [("Return", {}), ("Alt+A", {"Drift": "Bop; Zouglu"})])
def test_a_spreadsheets_new_genres_take_a_confirmation(stocked, tmp_path, monkeypatch, key, genres):
    file = tmp_path / "genres.csv"
    monkeypatch.setattr("genredesk.ui.commands.exchange.pick_file", lambda *_: file)
    file.write_text("artist,title,genre\nCy,Drift,Bop; Zouglu")
    stocked.press("Ctrl+I")
    assert "1 new genre" in stocked.words(stocked.dialog)
    stocked.press(key)
    if genres:
        stocked.wait_until(lambda: "1 changed" in stocked.words(stocked.dialog or stocked.window))
        stocked.press("Esc")
    assert stocked.by_title("Your genre") == genres
