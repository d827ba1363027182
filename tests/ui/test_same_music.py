from genredesk.library.identity.copies import group_copies
from genredesk.library.labels import decisions
from genredesk.library.search.lists import SmartList
from tests.library import stock


def test_copies_are_listed_together_and_decided_at_once(driver, library, no_reading):
    for title, music in ("Reel", "a"), ("Jig", "b"), ("Air", "c"), ("Reel 2", "a"), ("Jig 2", "b"):
        (library.path.parent / f"{title}.mp3").touch()
        stock.add(library, title, {"celtic": 0.6}, music=music, kind="score")
    group_copies(library)
    offer = driver.open().window.pane.same_music
    driver.window.sidebar.show_list(SmartList.COPIES)
    driver.settle()
    assert driver.column("Title") == ["Reel", "Reel 2", "Jig", "Jig 2"]

    driver.select("Jig")
    driver.settle()
    assert "Jig 2.mp3" in driver.words(offer)
    offer.decide.click()
    driver.type("Blues")
    driver.press("Return")
    assert stock.titles(library, "decided:blues") == ["Jig", "Jig 2"]
    assert not offer.decide.isVisible()

    decisions.decide(library, driver.table.pieces.ids[1:2], ["folk"])
    driver.select("Reel")
    driver.settle()
    assert offer.decide.text() == "Give Folk to both"
    offer.decide.click()
    driver.settle()
    assert stock.titles(library, "decided:folk") == ["Reel", "Reel 2"]


def test_a_doubt_offers_the_earlier_decision(driver, library, no_reading):
    book = library.path.parent / "book.abc"
    earlier = stock.put(library, book, stock.piece("Air", kind="score"))
    decisions.decide(library, earlier, ["folk"])
    [later] = stock.put(library, book, stock.piece("Air", kind="score", music="other notes"))
    offer = driver.open().window.pane.same_music
    driver.table.select(later)
    driver.settle()
    assert "may be a new version of “Air”" in offer.question.text()
    offer.keep.click()
    driver.settle()
    assert (stock.row(library, later).genres, offer.isVisible()) == (("folk",), False)
