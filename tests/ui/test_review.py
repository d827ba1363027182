import pytest
from mutagen.flac import FLAC, Picture
from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from genredesk.library.db import history
from genredesk.library.labels import accept
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.library.search.lists import SmartList
from tests.library import stock
from tests.tagged import recording


def origins(library):
    rows = browse.rows(library, browse.find(library, "has:decision"))
    return {row.title: (*row.genres, row.origin) for row in rows}


def genres(library):
    return {title: genre for title, (genre, _) in origins(library).items()}


@pytest.fixture
def album(driver, library, no_reading):
    for title in ("A", "B", "C"):
        stock.add(library, title, {"soul": 0.4, "blues": 0.3}, album="Glow", artist="Zed Quill")
    stock.add(library, "Single", {"pop": 0.7})
    driver.open().press("Ctrl+R")
    return driver


def test_the_doubtful_come_first_and_every_key_does_its_job(stocked, library):
    review = stocked.window.review
    stocked.press("Ctrl+R")
    assert review.piece.title == stocked.window.pane.piece.title == "Anthem"
    stocked.press("1", "Return", "3", "Right")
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
    stocked.press(*"11111", settle=False)
    stocked.settle()
    assert list(genres(library).values()) == ["bop", "baroque", "bop", "rock", "latin"]
    assert "You decided 5 pieces" in stocked.words(stocked.window.review)


def test_the_queue_follows_new_priorities(stocked, library):
    stocked.press("Ctrl+R")
    suggestions.set_priorities(library, {int(stocked.table.pieces.ids[0]): 1.0})
    stocked.settle()
    assert stocked.window.review.piece.title == "Anthem"
    stocked.press("Right")
    assert stocked.window.review.piece.title == "Epistle"


def test_one_key_decides_an_album_and_undo_brings_its_card_back(album, library):
    assert "Album\nGlow\nZed Quill" in album.words(album.window.review)
    album.press("2")
    assert genres(library) == dict.fromkeys("ABC", "blues")
    assert album.window.review.piece.title == "Single"
    album.press("Ctrl+Z")
    assert (genres(library), album.window.review.cards.group.name) == ({}, "Glow")


def test_going_back_changes_the_answer(album, library):
    album.press("2", "Left")
    assert "Album, saved as Blues" in album.words(album.window.review)
    album.type("regg")
    album.press("Return")
    assert genres(library) == dict.fromkeys("ABC", "reggae")


def test_the_odd_track_is_split_off_and_comes_next(album, library):
    album.press("Down", "-", "1")
    assert genres(library) == {"A": "soul", "C": "soul"}
    assert album.window.review.cards.group.name == "B"
    assert stock.titles(library, "list:inherited") == []
    album.type("regg")
    album.press("Return")
    assert genres(library) == {"A": "soul", "B": "reggae", "C": "soul"}


def test_a_click_on_a_tick_splits_its_track_off(album):
    tracks = album.window.review.cards.tracks
    QTest.mouseClick(tracks.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(16, 12))
    assert len(tracks.ticked) == 2


@pytest.mark.parametrize("changes_accepted", [False, True])
def test_a_leftover_does_not_speak_for_its_artist_unasked(
    driver, library, no_reading, changes_accepted
):
    sure = [stock.add(library, title, {"bop": 0.99}, artist="Zed Quill") for title in "AB"]
    accept.accept(library, sure)
    stock.add(library, "C", {"soul": 0.5}, artist="Zed Quill")
    driver.open().press("Ctrl+R")
    assert "Settled already: 2 as Bop" in driver.words(driver.window.review)
    driver.window.review.cards.with_accepted.setChecked(changes_accepted)
    driver.type("regg")
    driver.press("Return")
    stock.add(library, "D", {"soul": 0.5}, artist="Zed Quill")
    assert genres(library)["A"] == ("reggae" if changes_accepted else "bop")
    assert stock.titles(library, "list:inherited") == ["D"] * changes_accepted


def test_a_page_is_confirmed_by_one_key_and_the_unticked_come_as_cards(driver, library, no_reading):
    for title, share in zip("ABC", (0.8, 0.7, 0.6), strict=True):
        stock.add(library, title, {"soul": share}, artist=f"Zed {title * 4}")
    driver.open().press("Ctrl+Shift+R")
    review = driver.window.review
    assert review.pages.question.text().startswith("Are these Soul")
    driver.press("B", "Return")
    assert origins(library) == dict.fromkeys("AC", ("soul", Origin.CONFIRMED))
    assert len(history.batches(library)) == 1
    assert review.cards.isVisible() and review.cards.group.name == "Zed BBBB"


@pytest.mark.parametrize("is_embedded", [True, False])
def test_a_card_shows_the_cover(driver, library, no_reading, tmp_path, is_embedded):
    image, saved = QImage(30, 20, QImage.Format.Format_RGB32), QBuffer()
    image.fill(QColor("red"))
    image.save(saved, "PNG")
    file = recording(tmp_path / "a.flac")
    if is_embedded:
        audio, picture = FLAC(file), Picture()
        picture.data = bytes(saved.data())
        audio.add_picture(picture)
        audio.save()
    else:
        (tmp_path / "Folder.PNG").write_bytes(bytes(saved.data()))
    stock.put(library, file, stock.piece("A", {"soul": 0.5}, album="Glow"))
    driver.open().press("Ctrl+R")
    cover = driver.window.review.cards.cover
    driver.wait_until(lambda: cover.image is not None)
    assert cover.image.pixelColor(9, 9) == QColor("red")


def test_history_undoes_back_to_a_step(stocked, library):
    stocked.press("Ctrl+R", "1", "1", "1", "Esc", "Ctrl+Shift+H", "Down")
    stocked.dialog.back.click()
    assert "Undo 2 steps?" in stocked.words(stocked.dialog)
    stocked.press("Return", "Esc")
    assert list(genres(library)) == ["Anthem"]


def test_a_track_decided_in_the_pane_leaves_its_card(album, library):
    album.window.pane.editor.genres.setFocus()
    album.type("regg")
    album.press("Return")
    album.type("soul")  # the decision may have changed the card's first guess
    album.press("Return")
    assert genres(library) == {"A": "reggae", "B": "soul", "C": "soul"}


def test_the_edit_menu_decides_an_artist_but_no_narrower_decision(album, library):
    album.press("Down", "-", "1", "Esc")
    stock.add(library, "Later", {"pop": 0.7}, artist="Zed Quill")
    album.settle()
    album.select("Later")
    album.choose("Set for the whole artist")
    album.type("regg")
    album.press("Return")
    assert genres(library) == {"A": "soul", "C": "soul", "Later": "reggae"}
    assert "narrower decision: 3 pieces" in album.window.strip.message.text()


def test_pieces_accepted_as_a_domain_can_be_narrowed(stocked, library):
    accept.accept(library, browse.find(library))
    stocked.settle()
    stocked.window.sidebar.show_list(SmartList.BROAD)
    stocked.press("Ctrl+R", "2")
    assert (genres(library)["Drift"], stocked.window.review.piece) == ("bossa", None)


def test_the_fourth_guess_has_a_key_too(driver, library, no_reading):
    stock.add(library, "A", {"pop": 0.3, "soul": 0.25, "folk": 0.2, "reggae": 0.1})
    driver.open().press("Ctrl+R", "4")
    assert genres(library) == {"A": "reggae"}


def test_a_card_says_what_the_name_says(driver, library, no_reading):
    stock.add(library, "A", {"baroque": 0.6}, composer="Johannes Brahms", kind="score")
    driver.open().press("Ctrl+R")
    assert "Romantic. The music alone says Baroque." in driver.words(driver.window.review)


def test_a_later_track_is_suggested_its_artists_genre_and_accepted(album, library):
    album.select("A")
    album.press("Esc")
    album.choose("Set for the whole artist")
    album.type("regg")
    album.press("Return")
    later = stock.add(library, "Later", {"pop": 0.7}, artist="Zed Quill")
    assert stock.row(library, later).suggestion == "reggae"
    assert accept.accept(library, browse.find(library, "list:inherited")) == 1


def test_a_letter_is_completed_by_the_likeliest_genre(driver, library, no_reading):
    stock.add(library, "A", {"pop": 0.3, "soul": 0.2, "folk": 0.2, "reggae": 0.1})
    driver.open().press("Ctrl+R")
    driver.type("r")
    driver.press("Return")
    assert genres(library) == {"A": "reggae"}


def test_a_mistyped_search_leaves_nothing_to_review(stocked):
    stocked.search("colour:red")
    stocked.press("Ctrl+R")
    assert "Nothing to review" in stocked.words(stocked.window.review)
