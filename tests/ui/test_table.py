import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from genredesk.library.db import history
from genredesk.library.labels import decisions
from genredesk.ui.table import view
from genredesk.ui.table.columns import COLUMNS
from genredesk.ui.table.model import PieceModel
from tests.library import stock


def test_the_model_keeps_qts_rules_as_rows_come_and_go(stocked, qtmodeltester):
    ids, model = stocked.table.pieces.ids, PieceModel(stocked.library)
    model.show_ids(ids[:2])
    qtmodeltester.check(model, force_py=True)
    for shown in (ids, ids[::-1], ids[:1], ids[:0], ids):
        model.show_ids(shown)
        assert [model.row_at(row).id for row in range(model.rowCount())] == shown.tolist()
    qtmodeltester.check(model)


def test_confidence_is_a_figure_and_doubt_a_question_mark(stocked):
    assert stocked.column("Suggestion") == ["Bop", "Baroque", "Bop?", "Rock?", "Latin?"]
    assert stocked.column("Confidence") == ["95%", "92%", "50%", "35%", "45%"]


def test_sorting_keeps_the_selected_piece(stocked):
    stocked.select("Drift")
    stocked.choose("Title")
    assert stocked.column("Title") == ["Anthem", "Bourrée", "Canto", "Drift", "Epistle"]
    stocked.choose("Title")
    assert stocked.column("Title")[0] == "Epistle"
    assert stocked.window.pane.piece.title == "Drift"


def test_search_finds_and_says_what_it_cannot_understand(stocked):
    stocked.press("Ctrl+F")
    stocked.type("bourree")
    stocked.settle()
    assert stocked.column("Title") == ["Bourrée"]
    stocked.search("confidence:high")
    assert "takes a value such as" in stocked.words(stocked.table)
    stocked.press("Esc")
    assert len(stocked.column("Title")) == 5


def test_an_edit_hits_its_piece_while_rows_arrive_above_it(stocked, library):
    stocked.choose("Title")
    stocked.select("Canto")
    stocked.press("F2")
    stocked.type("Fa")
    stock.add(library, "Aaron", {"pop": 0.9})
    stocked.settle()
    stocked.type("do")
    stocked.press("Return")
    assert stocked.by_title("Your genre") == {"Canto": "Fado"}
    assert stocked.column("Title")[0] == "Aaron"
    assert stocked.window.pane.piece.title == "Canto"


@pytest.mark.parametrize(
    ("typed", "genres"),
    [("bos", "Bossa nova"), ("bop", "Bop"), ("Rock; rag", "Rock; Ragtime"), ("nova", "nova")],
)
def test_enter_completes_only_a_name_that_starts_as_typed(stocked, typed, genres):
    stocked.press("Return")
    stocked.type(typed)
    stocked.press("Return")
    if typed == "nova":
        stocked.dialog.add.click()
        stocked.settle()
    assert stocked.by_title("Your genre") == {"Epistle": genres}


def test_escape_and_an_untouched_editor_change_nothing(stocked, library):
    stocked.press("Return")
    stocked.type("xyz")
    stocked.press("Esc", "Return", "Return")
    assert history.batches(library) == []


def test_an_open_editor_is_saved_when_the_window_closes(stocked):
    stocked.press("Return")
    stocked.type("Fado")
    assert stocked.reopen().by_title("Your genre") == {"Epistle": "Fado"}


def test_the_next_piece_is_selected_when_one_leaves_its_list(stocked):
    stocked.press("Ctrl+2", "Down", "Ctrl+Return")
    assert "Bourrée" not in stocked.column("Title")
    assert stocked.window.pane.piece.title == "Drift"


def test_new_rows_wait_rather_than_shatter_a_selection(stocked, library, monkeypatch):
    monkeypatch.setattr(view, "MOST_RUNS", 1)
    stocked.choose("Title")
    stocked.press("Ctrl+A")
    stock.add(library, "Cascade", {"pop": 0.9})
    stocked.settle()
    assert len(stocked.column("Title")) == len(stocked.window.selection()) == 5
    stocked.press("Up")
    assert "Cascade" in stocked.column("Title")


def test_a_change_by_another_program_appears(stocked, library):
    decisions.decide(library, stocked.table.pieces.ids[:1], ["Soul"])
    stocked.wait_until(lambda: stocked.by_title("Your genre") == {"Epistle": "Soul"})


def test_the_sidebar_counts_and_filters(stocked, library):
    sidebar = stocked.window.sidebar

    def item(title):
        return sidebar.findItems(title, Qt.MatchFlag.MatchRecursive)[0]

    sidebar.setCurrentItem(item("Bop"))
    stock.add(library, "Fast", {"bop": 0.8})
    stocked.settle()
    assert stocked.column("Title") == ["Epistle", "Drift", "Fast"]
    assert (item("Bop").entry.pieces, item("All").entry.pieces) == (3, 6)

    decisions.decide(library, stocked.table.pieces.ids, ["Soul"])
    stocked.settle()
    stocked.settle()
    assert len(stocked.column("Title")) == 6  # its genre has gone from the tree


def test_the_overviews_bars_filter_the_table(stocked):
    stocked.press("Ctrl+B")
    overview = stocked.window.browser.overview

    def click(chart, place):
        spot = chart.visualItemRect(chart.item(place)).center()
        QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        stocked.settle()

    click(overview.genres, 0)
    assert stocked.column("Title") == ["Epistle", "Drift"]
    click(overview.confidence, 0)
    assert stocked.column("Title") == ["Epistle"]
    click(overview.genres, 0)
    assert len(stocked.column("Title")) == int(overview.confidence.bars[0].figure) == 2
    stocked.press("Ctrl+Return")
    assert len(stocked.column("Title")) == int(overview.confidence.bars[0].figure) == 1


def test_a_bar_of_the_overview_replaces_a_quoted_term_whole(stocked):
    browser = stocked.window.browser
    browser.search.setText('genre:"Hard rock" title:"so what"')
    browser.overview.chosen.emit("genre:bop")
    assert browser.search.text() == 'title:"so what" genre:bop'


def test_the_layout_is_remembered(stocked):
    stocked.choose("Title")
    stocked.press("Ctrl+B")
    stocked.table.showColumn(3)
    stocked.reopen()
    assert stocked.column("Title")[0] == "Anthem"
    assert stocked.window.browser.overview.isVisible() and not stocked.table.isColumnHidden(3)


def test_a_column_makes_way_until_a_piece_has_a_value(driver, library, tmp_path, no_reading):
    album = [column.heading for column in COLUMNS].index("Album")
    stock.put(library, tmp_path / "a.mp3", stock.piece("Single", {"pop": 0.9}))
    assert driver.open().table.isColumnHidden(album)
    driver.reopen()
    stock.put(library, tmp_path / "b.mp3", stock.piece("Track", {"pop": 0.9}, album="Blue"))
    driver.settle()
    assert not driver.table.isColumnHidden(album)


def test_an_artist_named_only_by_the_folder_is_shown_and_found(driver, library, no_reading):
    stock.put(library, "/music/Led Zeppelin/Kashmir.mp3", stock.piece("Kashmir", {"rock": 0.9}))
    stock.put(library, "/music/new/Other.mp3", stock.piece("Other", {"pop": 0.9}))
    driver.open().window.browser.search.setText("artist:zepp")
    driver.settle()
    assert driver.by_title("Artist") == {"Kashmir": "~ Led Zeppelin"}


def test_folders_open_by_keyboard(driver, library, tmp_path, no_reading):
    for folder in ("top", "top/a", "top/a/deep", "top/b"):
        stock.put(library, tmp_path / folder / "x.mp3", stock.piece(folder, {"pop": 0.9}))
    driver.open().window.sidebar.setFocus()
    driver.press("End", "Right", "Down")
    assert driver.column("Title") == ["top/a", "top/a/deep"]
    driver.choose("Set for the whole folder")
    driver.type("Fado")
    driver.press("Return", "Ctrl+1")
    assert list(driver.by_title("Your genre")) == ["top/a", "top/a/deep"]
