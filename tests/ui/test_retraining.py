import pytest

from genredesk.library.labels import decisions, training_labels
from genredesk.ui.retraining import models
from tests.styled_tunes import add_tunes


def close_dialog(driver):
    driver.dialog.close()
    driver.settle()


@pytest.fixture
def jigs(library, no_reading):
    add_tunes(library, "standard", 3)
    return add_tunes(library, "jig", 10)


def test_correct_retrain_see_suggestions_change_and_switch_back(driver, jigs):
    driver.open()
    before = driver.by_title("Suggestion")
    assert before["jig-09"].startswith("Celtic")
    for number in range(7):
        driver.select(f"jig-0{number}")
        driver.press("Ctrl+G")
        driver.type("Ceilidh")
        driver.press("Return")
        if not number:
            driver.press("Alt+A")
            driver.wait_until(lambda: not driver.dialog)
    decided = driver.by_title("Your genre")
    assert list(decided.values()) == ["Ceilidh"] * 7

    driver.press("Ctrl+T")
    words = driver.words(driver.dialog)
    assert "Right on 100% of your examples, against 0% before" in words
    assert "Most of your Ceilidh pieces pass for Celtic" in words
    assert "Settled, of 6 undecided pieces" in words
    assert driver.dialog.picture.renderer().isValid()
    assert driver.by_title("Suggestion")["jig-09"].startswith("Ceilidh")

    driver.dialog.turn.click()
    driver.settle()
    assert driver.by_title("Suggestion") == before
    assert driver.by_title("Your genre") == decided

    driver.choose("Models")
    driver.dialog.use.click()
    driver.settle()
    assert not driver.dialog.use.isEnabled()
    close_dialog(driver)
    assert driver.by_title("Suggestion")["jig-09"].startswith("Ceilidh")


def test_the_report_offers_a_rename(driver, library, jigs):
    decisions.decide(library, jigs[:6], ["Ceilidh"])
    driver.open().press("Ctrl+T")
    driver.dialog.rename.click()
    driver.settle()
    assert library.taxonomy.name("celtic") == driver.by_title("Suggestion")["jig-09"] == "Ceilidh"


def test_export_and_import(driver, library, jigs, tmp_path, monkeypatch):
    from genredesk.jobs.retrain.job import retrain

    decisions.decide(library, jigs[:6], ["Ceilidh"])
    retrain(library)
    for picker in ("pick_file", "pick_new_file"):
        monkeypatch.setattr(models, picker, lambda *_: tmp_path / "mine.gdmodel")
    driver.open().choose("Models")
    for command in (driver.dialog.export, driver.dialog.import_):
        command.click()
        driver.settle()
    assert driver.dialog.models.model().index(0, 0).data() == "2 (imported)"
    close_dialog(driver)


def test_retraining_with_nothing_to_learn_says_what_to_do(driver, jigs):
    driver.open().choose("Retrain")
    driver.wait_until(lambda: driver.dialog)
    assert "correct or confirm some pieces" in driver.words(driver.dialog)
    close_dialog(driver)


def test_more_like_this(driver, jigs):
    driver.open().select("standard-01")
    driver.settle()
    driver.press("Ctrl+L")
    titles = driver.column("Title")
    assert titles[0] == "standard-01"
    assert sorted(titles[1:3]) == ["standard-00", "standard-02"]


def test_trusting_the_tags_of_a_search(driver, library, no_reading):
    add_tunes(library, "jig", 3, file_genres=["Rock"])
    laments = add_tunes(library, "lament", 3, file_genres=["Morna"])
    driver.open().search("lament")
    driver.choose("Learn from these tags")
    driver.dialog.accept()
    driver.settle()
    assert training_labels.labels(library) == dict.fromkeys(laments, (("morna",), False))
    driver.choose("Stop learning")
    assert not training_labels.labels(library)
