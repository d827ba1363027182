import pytest

from genredesk.library.search import browse


def decided(library):
    return [row.genres for row in browse.rows(library, browse.find(library, "has:decision"))]


def in_review(driver):
    driver.press("Ctrl+R")


def in_the_dialog(driver):
    driver.select("Anthem")
    driver.press("Ctrl+G")


def in_the_table(driver):
    driver.select("Anthem")
    driver.press("F2")


def in_the_pane(driver):
    driver.select("Anthem")
    driver.settle()
    driver.window.pane.editor.genres.setFocus()


@pytest.mark.parametrize("start", [in_review, in_the_dialog, in_the_table, in_the_pane])
def test_a_slip_does_not_become_a_genre_however_often_enter_is_pressed(stocked, library, start):
    start(stocked)
    stocked.type("ablu")
    stocked.press("Return")
    assert "No genre is called “ablu”" in stocked.words(stocked.dialog)
    stocked.press("Return")
    assert (decided(library), library.genre_state.own()) == ([], [])
    if stocked.dialog:
        stocked.press("Esc")


@pytest.mark.parametrize(("key", "genre"), [("Alt+A", "ablu"), ("Alt+U", "blues")])
def test_the_name_is_added_or_corrected_by_one_key(stocked, library, key, genre):
    stocked.press("Ctrl+R")
    stocked.type("ablu")
    stocked.press("Return", key)
    stocked.wait_until(lambda: decided(library))
    assert decided(library) == [(genre,)]
    assert stocked.window.review.piece.title != "Anthem"
