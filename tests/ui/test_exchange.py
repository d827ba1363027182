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
