import mido

from genredesk.paths import RESOURCES


def test_the_pane_saves_what_was_heard_as_midi(driver, tmp_path, monkeypatch):
    sheet = tmp_path / "sheet.mid"
    monkeypatch.setattr("genredesk.ui.pane.listening.pick_new_file", lambda *_: sheet)
    driver.open().drop(RESOURCES / "samples" / "Overdue Notice.mxl")
    driver.settle()
    driver.select("Overdue Notice")
    save = driver.window.pane.listening.save
    driver.wait_until(save.isVisible)
    save.click()
    assert [track.name for track in mido.MidiFile(sheet).tracks] == [
        "Overdue Notice",
        "Melody",
        "Chords",
    ]
