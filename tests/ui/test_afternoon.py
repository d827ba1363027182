"""A new user is led from a dropped folder to written tags and an export, by keyboard alone."""

import threading

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from genredesk.library.predictions import suggestions
from genredesk.ui.next_step import NextStep, Step
from tests.library import stock
from tests.tagged import genres_in, recording

# Artist, album, what is heard of each track, and the genre that the librarian knows it to be.
COLLECTION = [
    ("Zed Quill", "Glow", [{"bop": 0.99}] * 2, "Bop"),
    ("Yan Orb", "Ember", [{"soul": 0.3, "blues": 0.25}] * 4, "Blues"),
    ("Xia Fenn", "", [{"reggae": 0.65}] * 2, "Reggae"),
    ("Wil Oak", "", [{"reggae": 0.6}] * 2, "Reggae"),
    ("Vee Ash", "", [{"reggae": 0.58}], "Metal"),
]


def next_step(driver):
    line = driver.window.findChild(NextStep)
    driver.settle()
    driver.wait_until(lambda: line.executor.is_idle)
    return line


def take(driver, step):
    line = next_step(driver)
    assert line.step == step
    QTest.keyClick(line.go, Qt.Key.Key_Space)
    driver.settle()


def test_the_line_above_the_table_leads_through_the_afternoon(
    driver, library, no_reading, tmp_path, monkeypatch
):
    wanted = {}
    for artist, album, tracks, genre in COLLECTION:
        for heard in tracks:
            file = recording(tmp_path / f"{len(wanted)}.flac", pitch=200 + 20 * len(wanted))
            stock.put(library, file, stock.piece(file.stem, heard, artist=artist, album=album))
            wanted[file] = [genre]
    driver.open().search("quill")  # a step is for the whole library, whatever is shown

    assert next_step(driver).words.text() == "GenreDesk is sure of 2 pieces."
    take(driver, Step.ACCEPT)
    driver.press("Return")

    take(driver, Step.REVIEW)
    driver.press("2", "Ctrl+Shift+R", "C", "Return")
    driver.type("met")
    driver.press("Return", "Return")

    take(driver, Step.WRITE)
    driver.press("Return")
    assert {file: genres_in(file) for file in wanted} == wanted

    exported = tmp_path / "all.csv"
    monkeypatch.setattr("genredesk.ui.commands.exchange.pick_new_file", lambda *_: exported)
    take(driver, Step.EXPORT)
    assert len(exported.read_text(encoding="utf-8").splitlines()) == 1 + len(wanted)


def test_the_line_waits_for_stale_suggestions_to_be_refreshed(
    driver, library, no_reading, tmp_path, monkeypatch
):
    file = recording(tmp_path / "glow.flac")
    stock.put(library, file, stock.piece("Glow", {"bop": 0.99}))
    with library.transaction():
        library.execute("INSERT INTO stale SELECT id FROM pieces")
    released, refresh = threading.Event(), suggestions.refresh
    monkeypatch.setattr(suggestions, "refresh", lambda *args: released.wait(30) and refresh(*args))
    monkeypatch.setattr(driver, "settle", lambda: None)

    line = driver.open().window.findChild(NextStep)
    driver.wait_until(lambda: driver.window.session.counts is not None)
    was_idle = line.executor.is_idle
    released.set()

    assert was_idle
    driver.wait_until(lambda: line.words.text() == "GenreDesk is sure of 1 piece.")


def test_the_line_stays_hidden_once_dismissed(stocked):
    next_step(stocked).dismissed.emit()
    assert next_step(stocked.reopen()).isHidden()
    stocked.choose("Next step")
    assert next_step(stocked).step == Step.ACCEPT
