from tests.library import stock


def test_tags_are_mapped_by_keyboard(driver, library, no_reading):
    for tag in "Blus", "Shelf B", "Rock":
        stock.add(library, tag, {"soul": 0.6}, file_genres=[tag])
    driver.open().press("Ctrl+Shift+T")
    assert "3 distinct tags, 1 likely typo, 1 unknown" in driver.words(driver.dialog)
    driver.press("Return", "Return")  # the proposal; the next tag then comes first
    assert driver.dialog.tags.current.tag == "Shelf B"
    driver.press("Return")
    driver.type("Sou")
    driver.press("Return", "Esc")
    assert stock.titles(library, "filegenre:blues") == ["Blus"]
    assert stock.titles(library, "filegenre:soul") == ["Shelf B"]
    driver.press("Ctrl+Z")
    assert stock.titles(library, "filegenre:soul") == []
