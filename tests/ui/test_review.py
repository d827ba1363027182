from genredesk.library.db import history
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from tests.library import stock


def origins(library):
    rows = browse.rows(library, browse.find(library, "has:decision"))
    return {row.title: (*row.genres, row.origin) for row in rows}


def test_the_doubtful_come_first_and_every_key_does_its_job(stocked, library):
    review = stocked.window.review
    stocked.press("Ctrl+R")
    assert review.piece.title == stocked.window.pane.piece.title == "Anthem"
    stocked.press("1", "Return", "3", "Return", "Return")
    assert review.piece.title == "Bourrée"
    stocked.press("Left")
    stocked.type("Fado 2")
    stocked.press("Return")
    stocked.dialog.add.click()
    stocked.press("Esc")
    assert origins(library) == {
        "Anthem": ("rock", Origin.CONFIRMED),
        "Canto": ("folk", Origin.SET),
        "Drift": ("fado-2", Origin.SET),
    }
    assert len(history.batches(library)) == 3
    assert not stocked.window.is_reviewing


def test_keys_pressed_faster_than_they_are_saved_all_count(stocked, library):
    stocked.press("Ctrl+R")
    stocked.press(*["1", "Return"] * 5, settle=False)
    stocked.settle()
    assert [genre for genre, _ in origins(library).values()] == [
        "bop",
        "baroque",
        "bop",
        "rock",
        "latin",
    ]


def test_the_queue_follows_new_priorities(stocked, library):
    stocked.press("Ctrl+R")
    suggestions.set_priorities(library, {int(stocked.table.pieces.ids[0]): 1.0})
    stocked.settle()
    assert stocked.window.review.piece.title == "Anthem"
    stocked.press("Return")
    assert stocked.window.review.piece.title == "Epistle"


def test_a_whole_album_is_decided_at_once(driver, library, no_reading):
    for title in ("One", "Two", "Three"):
        stock.add(library, title, {"soul": 0.4}, album="Live")
    stock.add(library, "Single", {"pop": 0.7})
    driver.open().press("Ctrl+R", "Alt+A")
    driver.wait_until(driver.window.review.whole_album.isChecked)
    driver.press("1", "Return")
    assert set(origins(library)) == {"One", "Two", "Three"}
    assert driver.window.review.piece.title == "Single"
