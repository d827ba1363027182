from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from tests.library import stock

PIECES = [
    ("Fugue", "baroque", "G minor", ["harpsichord"]),
    ("Aria", "baroque", "G minor", ["voice", "continuo"]),
    ("Gigue", "baroque", "D major", ["organ"]),
    ("Ballade", "romantic", "G minor", ["piano"]),
]


@pytest.fixture
def scores(driver, library, no_reading):
    for title, genre, key, medium in PIECES:
        fields = {"key": key, "medium": medium, "metre": "3/4", "composer": f"Composer of {title}"}
        fields["heard"] = ["key"] * (title == "Ballade")
        piece = replace(stock.piece(title, {genre: 0.95}, kind="score"), fields=fields)
        stock.put(library, f"/music/{title}.xml", piece)
    return driver.open()


def click(driver, view, item):
    view.scrollToItem(item)
    place = view.visualItemRect(item).center()
    driver.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    driver.settle()


def choose(driver, facet, text):
    bars = driver.window.browser.filters.lists[facet]
    click(driver, bars, bars.findItems(text, Qt.MatchFlag.MatchExactly)[0])


def test_three_clicks_find_baroque_music_in_g_minor_for_keyboard(scores):
    sidebar = scores.window.sidebar
    click(scores, sidebar, sidebar.findItems("Baroque", Qt.MatchFlag.MatchRecursive)[0])
    choose(scores, "key", "G minor: 2")
    choose(scores, "medium", "keyboard: 1")
    assert scores.column("Title") == ["Fugue"]
    assert scores.window.browser.search.text() == 'key:"G minor" medium:keyboard'
    choose(scores, "key", "D major: 1")
    assert scores.column("Title") == ["Gigue"]
    choose(scores, "key", "✓ D major: 1")
    assert scores.column("Title") == ["Fugue", "Gigue"]


def test_what_was_heard_is_marked(scores):
    assert scores.column("Key") == ["G minor", "G minor", "D major", "~ G minor"]
    scores.select("Ballade")
    assert "Heard: G minor" in scores.words(scores.window.pane)


def test_the_filters_stay_as_a_person_left_them(scores):
    scores.press("Ctrl+K")
    assert scores.reopen().window.browser.filters.isHidden()


def test_many_names_are_corrected_at_once_and_undone(scores):
    before = scores.column("Artist")
    scores.table.setFocus()
    scores.press("Ctrl+A", "Ctrl+D")
    assert (scores.dialog.lines["metre"].text(), scores.dialog.lines["key"].text()) == ("3/4", "")
    scores.dialog.lines["key"].setFocus()
    scores.type("x")
    scores.press("Return")
    assert "Key cannot be “x”" in scores.words(scores.dialog)
    scores.press("Backspace")
    scores.dialog.lines["composer"].setFocus()
    scores.type("Ann Lee")
    scores.press("Return")
    assert scores.column("Artist") == ["Ann Lee"] * 4
    assert scores.column("Key")[0] == "G minor"
    scores.press("Ctrl+Z")
    assert scores.column("Artist") == before
