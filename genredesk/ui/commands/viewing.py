"""Finding one's way: search, lists, order, the overview, playing, appearance and help."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from genredesk.library.search.lists import SmartList
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import Dialog, tell
from genredesk.ui.review.screen import KEYS
from genredesk.ui.table.columns import COLUMNS
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import Label
from genredesk.ui.window import MainWindow

APPEARANCES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def add_commands(window: MainWindow) -> None:
    menus, browser, when = window.menus, window.browser, window.has_pieces
    view = menus["View"]
    menus.add(view, "&Search", lambda: _search(window), QKeySequence.StandardKey.Find, when=when)
    overview = menus.add(view, "&Overview", lambda: _toggle_overview(window), "Ctrl+B", when=when)
    overview.setCheckable(True)
    overview.setChecked(not browser.overview.isHidden())
    filters = menus.add(view, "&Filters", lambda: _toggle_filters(window), "Ctrl+K", when=when)
    filters.setCheckable(True)
    browser.filters.toggled.connect(filters.setChecked)
    spacer = QWidget()
    spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    menus.toolbar.addWidget(spacer)
    menus.add_to_toolbar(filters, "filters", "Filters", "Key, medium, form, composer and more")
    menus.add_to_toolbar(overview, "overview", "Overview", "Genres, confidence and progress")
    menus.add(view, "&Play or pause", window.pane.listening.play_or_pause, "Ctrl+P", when=when)
    menus.add(view, "&Next pane", lambda: _next_pane(window), "F6", when=when)
    view.addSeparator()
    lists = view.addMenu("&List")
    for number, smart_list in enumerate(SmartList, 1):
        show = partial(window.sidebar.show_list, smart_list)
        menus.add(lists, smart_list.label, show, f"Ctrl+{number}" if number < 10 else "", when=when)
    orders = view.addMenu("Sort &by")
    for place, column in enumerate(COLUMNS):
        if column.sort:
            menus.add(orders, column.heading, partial(browser.table.header.sort_by, place))
    menus.add(orders, "Order added", browser.table.header.clear_sort)
    view.addMenu(browser.table.header.menu)
    _add_appearances(window, view.addMenu("&Appearance"))
    menus.add("Help", "&Keyboard shortcuts", lambda: _show_shortcuts(window), "F1")
    menus.add("Help", "&About GenreDesk", lambda: _about(window))


def _search(window: MainWindow) -> None:
    window.end_review()
    window.browser.search.setFocus()
    window.browser.search.selectAll()


def _toggle_overview(window: MainWindow) -> None:
    window.end_review()
    window.browser.overview.setVisible(window.browser.overview.isHidden())


def _toggle_filters(window: MainWindow) -> None:
    window.end_review()
    window.browser.filters.toggle()


def _next_pane(window: MainWindow) -> None:
    centre = window.review if window.is_reviewing else window.browser.table
    panes = [window.sidebar, centre, window.pane.editor.genres]
    place = next((at for at, pane in enumerate(panes) if pane.hasFocus()), 0)
    next(pane for pane in panes[place + 1 :] + panes if pane.isVisible()).setFocus()


def _add_appearances(window: MainWindow, menu: QMenu) -> None:
    def choose(appearance: str) -> None:
        window.settings.setValue("appearance", appearance)
        window.follow_appearance()

    group = QActionGroup(menu)
    for appearance, text in APPEARANCES.items():
        action = group.addAction(window.menus.add(menu, text, partial(choose, appearance)))
        action.setCheckable(True)
        action.setChecked(appearance == window.settings.value("appearance", "system"))


def _show_shortcuts(window: MainWindow) -> None:
    def cells(action: QAction) -> tuple[str, str]:
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        return action.text().replace("&", "").partition(":")[0].rstrip("…"), keys

    dialog = Dialog(window, "Keyboard shortcuts")
    grid: Grid[QAction] = Grid("Shortcuts", {"Command": 0, "Keys": 20}, cells)
    grid.show_records([each for each in window.findChildren(QAction) if each.shortcut().count()])
    table = "In the table:  Space plays  ·  Enter edits the genre"
    dialog.set_body(grid, Label(f"{table}\n{KEYS}", "muted"))
    dialog.resize(660, 600)
    dialog.open()


def _about(window: MainWindow) -> None:
    from importlib.metadata import version

    tell(
        window,
        f"GenreDesk {version('genredesk')}",
        "Finds the genre of scores, MIDI files and recordings, says why, and keeps a library’s "
        "tags safe. It is free software under the GNU General Public License, version 3 or later."
        f"\n\nThis library is {display_path(window.session.library.path)}",
    )
