from dataclasses import replace

from PySide6.QtCore import Qt

from genredesk.library.labels import decisions
from genredesk.library.search.lists import SmartList
from tests import tagged
from tests.library import stock
from tests.ui.test_facets import choose, click

HOUSE = (
    "name,parent,means\nArt music,,academic\nEarly music,Art music,renaissance;baroque\nWorld,,\n"
)
PIECES = [
    ("Fugue", "baroque", "G minor", ["harpsichord"]),
    ("Aria", "baroque", "G minor", ["voice"]),
    ("Pavan", "renaissance", "D major", ["organ"]),
    ("Ballade", "romantic", "G minor", ["piano"]),
    ("Stomp", "blues", "G minor", ["piano"]),
]


def test_a_list_is_imported_and_locked_and_its_words_are_written(
    driver, library, no_reading, tmp_path, monkeypatch
):
    files, ids = {}, {}
    for place, (title, genre, key, medium) in enumerate(PIECES):
        files[title] = tagged.recording(tmp_path / f"{title}.flac", pitch=300 + 50 * place)
        piece = replace(stock.piece(title, {genre: 0.97}), fields={"key": key, "medium": medium})
        [ids[title]] = stock.put(library, files[title], piece)
    decisions.decide(library, [ids["Stomp"]], ["Blues"])
    (tmp_path / "house.csv").write_text(HOUSE)
    monkeypatch.setattr(
        "genredesk.ui.dialogs.house_list.pick_file", lambda *_: tmp_path / "house.csv"
    )

    driver.open().press("Ctrl+Shift+G")
    driver.dialog.import_list.click()
    driver.settle()
    assert "Decided, and outside the list: Blues" in driver.words(driver.dialog)
    driver.press("Esc")
    driver.dialog.lock.click()
    driver.settle()
    assert not driver.dialog.add.isEnabled()
    driver.press("Esc")

    driver.press("Ctrl+K")
    sidebar = driver.window.sidebar
    click(driver, sidebar, sidebar.findItems("Early music", Qt.MatchFlag.MatchRecursive)[0])
    choose(driver, "key", "G minor: 2")
    choose(driver, "medium", "keyboard: 1")
    assert driver.by_title("Suggestion") == {"Fugue": "Early music"}

    driver.select("Fugue")
    driver.press("F2")
    driver.type("Polka")
    driver.press("Return")
    assert "The genres are locked" in driver.words(driver.dialog)
    assert not driver.dialog.add.isVisible()
    driver.press("Esc", "Ctrl+Return")

    sidebar.show_list(SmartList.ALL)
    driver.search("")
    driver.table.clearSelection()
    driver.press("Ctrl+S")
    driver.wait_until(driver.dialog.default.isEnabled)
    driver.press("Return")
    while driver.dialog:
        driver.press("Esc")
    assert (tagged.genres_in(files["Fugue"]), tagged.genres_in(files["Stomp"])) == (
        ["Early music"],
        [],
    )
