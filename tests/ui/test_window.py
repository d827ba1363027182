"""The window from end to end, on real files and the bundled model."""

import shutil

from PySide6.QtCore import Qt

from genredesk.library.search import browse
from genredesk.library.search.lists import SmartList
from genredesk.paths import RESOURCES
from genredesk.ui.widgets.notice import Notice
from tests.tagged import genres_in, recording

SAMPLES = RESOURCES / "samples"


def test_a_dropped_folder_is_classified_and_an_edit_outlives_the_window(driver, tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "music")
    (folder / "broken.mid").write_bytes(b"MThd")
    (folder / "cover.jpg").write_bytes(b"\xff\xd8")
    driver.open()
    assert driver.window.is_empty

    assert driver.drop(folder) == Qt.DropAction.CopyAction
    driver.settle()

    suggestions = driver.by_title("Suggestion")
    assert len(suggestions) == 11 and len(driver.by_title("Confidence")) == 10
    assert suggestions["broken"].startswith("Unreadable: ")
    assert "1 file could not be read" in driver.words(driver.window.findChild(Notice))

    driver.select("Overdue Notice")
    driver.press("Return")
    driver.type("Bop; Jam session")
    driver.press("Return")
    driver.dialog.add.click()
    driver.settle()
    driver.window.pane.editor.tags.setFocus()
    driver.type("gig book")
    driver.reopen()

    assert driver.by_title("Your genre") == {"Overdue Notice": "Bop; Jam session"}
    assert driver.by_title("Tags") == {"Overdue Notice": "gig book"}


def test_the_samples_are_heard_in_their_domains_and_explained(driver):
    driver.open().press("Tab", "Return")
    rows = browse.rows(driver.library, browse.find(driver.library))
    domains = {row.title: row.domain for row in rows}
    assert domains["Invention in G minor"] == "academic"
    assert domains["Overdue Notice"] == "jazz"
    assert domains["Iron Stacks"] == domains["The Librarian's Ladder"] == "popular"

    driver.select("Overdue Notice")
    pane = driver.window.pane
    driver.wait_until(lambda: pane.is_idle)
    assert pane.probabilities.bars[0].label == "Jazz"
    assert pane.votes.bars and not pane.listening.roll.is_empty
    place, passage = next((at, one) for at, one in enumerate(pane.reasons.reasons) if one.spans)
    pane.reasons.setFocus()
    pane.reasons.setCurrentRow(place)
    driver.press("Return")
    assert pane.listening.roll.marks == passage.spans


def test_the_afternoon_by_keyboard(driver, tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLES, tmp_path / "music")
    untagged = recording(folder / "a.flac", title="Hum", pitch=220)
    tagged = recording(folder / "b.mp3", "Shelf B", title="Hymn", pitch=330)
    monkeypatch.setattr("genredesk.ui.window.pick_folder", lambda *_: folder)
    window = driver.open().window

    driver.press("Ctrl+O")
    assert window.session.counts.lists[SmartList.REVIEW] == 12

    driver.press("Ctrl+Shift+A", "Home")
    promised = int(driver.dialog.outcome.text().split()[0])
    driver.press("Return")
    assert len(driver.by_title("Your genre")) == promised > 0

    driver.press("Ctrl+R")
    while window.review.piece:
        if window.review.piece.kind == "recording":
            driver.type("reg")
            driver.press("Return")
        else:
            driver.press("2")
    driver.press("Return")
    assert not window.is_reviewing
    assert len(driver.by_title("Your genre")) == 12

    scores = {
        file: file.read_bytes() for file in folder.iterdir() if file not in (tagged, untagged)
    }
    driver.press("Ctrl+S")
    assert driver.dialog.outcome.text() == "1 file will change"
    driver.press("Alt+A")
    driver.wait_until(lambda: driver.dialog.outcome.text() == "2 files will change")
    assert driver.dialog.files.model().index(1, 2).data() == "Shelf B; Reggae"
    assert genres_in(untagged) == []
    driver.press("Return")
    assert (genres_in(untagged), genres_in(tagged)) == (["Reggae"], ["Shelf B", "Reggae"])
    assert window.session.counts.lists[SmartList.UNWRITTEN] == 0

    driver.reopen().press("Ctrl+Z")
    assert (genres_in(untagged), genres_in(tagged)) == ([], ["Shelf B"])
    assert driver.window.session.counts.lists[SmartList.UNWRITTEN] == 2
    assert all(file.read_bytes() == content for file, content in scores.items())


def test_a_folder_that_went_offline_is_relocated(driver, tmp_path, monkeypatch, no_reading):
    old, new = tmp_path / "old", tmp_path / "new"
    (old / "rags").mkdir(parents=True)
    shutil.copy(SAMPLES / "Card Catalogue Rag.mid", old / "rags")
    driver.open().drop(old)
    driver.settle()
    driver.press("Ctrl+Return")
    decided = driver.column("Your genre")
    old.rename(new)

    driver.press("F5")
    assert driver.column("Title") == ["Card Catalogue Rag (offline)"]
    assert "relocate its folder" in driver.words(driver.window.pane)

    monkeypatch.setattr("genredesk.ui.commands.files.pick_folder", lambda *_: new)
    driver.choose("Relocate folder")
    assert driver.column("Title") == ["Card Catalogue Rag"]
    assert driver.column("Your genre") == decided != [""]
