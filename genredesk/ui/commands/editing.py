"""Changing the decisions of the selected pieces."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from genredesk.library.catalogue import folders
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision
from genredesk.library.search.selection import Selection, select
from genredesk.paths import display_path
from genredesk.ui.dialogs.accept import AcceptDialog
from genredesk.ui.dialogs.base import ask
from genredesk.ui.dialogs.correct import CorrectDialog
from genredesk.ui.dialogs.set_genre import SetGenreDialog
from genredesk.ui.window import MainWindow
from genredesk.wording import counted


def add_commands(window: MainWindow) -> None:
    menus, table = window.menus, window.browser.table

    def has_selection() -> bool:
        return len(window.selection()) > 0

    def is_browsing() -> bool:
        return has_selection() and not window.is_reviewing

    def has_album() -> bool:
        return bool(window.pane.piece and window.pane.piece.album_id)

    def has_artist() -> bool:
        return bool(window.pane.piece and window.pane.piece.artist_id)

    actions = [
        menus.add("Edit", "&Edit in place", table.edit_current, "F2", when=is_browsing),
        menus.add(
            "Edit",
            "&Confirm best guess",
            lambda: _confirm(window),
            "Ctrl+Return",
            when=has_selection,
        ),
        menus.add(
            "Edit",
            "Set &genre and tags…",
            lambda: _set_selection(window),
            "Ctrl+G",
            when=has_selection,
        ),
        menus.add("Edit", "Set for the whole &album…", lambda: _set_album(window), when=has_album),
        menus.add(
            "Edit", "Set for the whole ar&tist…", lambda: _set_artist(window), when=has_artist
        ),
        menus.add(
            "Edit",
            "Set for the whole &folder…",
            lambda: _set_folder(window),
            when=window.folder_in_hand,
        ),
        menus.add("Edit", "C&lear your genre", lambda: _clear(window), when=has_selection),
        menus["Edit"].addSeparator(),
        menus.add(
            "Edit", "Correct &details…", lambda: _correct(window), "Ctrl+D", when=has_selection
        ),
        menus.add(
            "Edit", "Re&move from library…", lambda: _remove(window), "Del", when=is_browsing
        ),
    ]
    table.addActions(actions)
    table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    menus["Edit"].addSeparator()
    menus.add(
        "Edit", "&Select all", table.selectAll, QKeySequence.StandardKey.SelectAll, when=is_browsing
    )


def _confirm(window: MainWindow) -> None:
    ids = window.selection()
    if len(ids) == 1:
        window.session.edit(lambda library: decisions.confirm(library, ids))
    else:
        # Many at once were not looked at one by one, and must not pass for it in retraining.
        AcceptDialog(window, window.session, *window.browser.target()).open()


def _clear(window: MainWindow) -> None:
    window.session.decide(window.selection(), Decision(genres=[]))


def _selection_words(window: MainWindow) -> str:
    ids, piece = window.selection(), window.pane.piece
    return f"“{piece.title}”" if piece else f"the {counted(len(ids), 'selected piece')}"


def _set_selection(window: MainWindow) -> None:
    SetGenreDialog(window, window.session, window.selection(), _selection_words(window)).open()


def _correct(window: MainWindow) -> None:
    CorrectDialog(window, window.session, window.selection(), _selection_words(window)).open()


def _set_album(window: MainWindow) -> None:
    if piece := window.pane.piece:
        _set_group(
            window, f"album_id:{piece.album_id}", f"of “{piece.album or piece.path.parent.name}”"
        )


def _set_artist(window: MainWindow) -> None:
    if piece := window.pane.piece:
        name = piece.artist or piece.implied_artist
        _set_group(window, f"artist_id:{piece.artist_id}", f"by {name}")


def _set_group(window: MainWindow, query: str, whose: str) -> None:
    def offer(selection: Selection) -> None:
        which = f"the {counted(len(selection.ids), 'piece')} {whose}"
        SetGenreDialog(window, window.session, selection, which).open()

    window.session.read(lambda library: select(library, query), offer)


def _set_folder(window: MainWindow) -> None:
    if folder := window.folder_in_hand():
        ids = folders.ids_at(window.session.library, folder)
        which = f"the {counted(len(ids), 'piece')} in {display_path(folder)}"
        SetGenreDialog(window, window.session, ids, which).open()


def _remove(window: MainWindow) -> None:
    ids = window.selection()
    ask(
        window,
        f"Remove {counted(len(ids), 'piece')} from the library?",
        "The files stay where they are, and this can be undone.",
        "Remove",
        lambda: window.session.edit(lambda library: folders.remove(library, ids)),
    )
