"""The afternoon's three steps: accept what is sure, review the rest, write the tags."""

from functools import partial

from genredesk.ui.dialogs.accept import AcceptDialog
from genredesk.ui.dialogs.genres import GenresDialog
from genredesk.ui.dialogs.history import is_writing
from genredesk.ui.review.screen import CARDS, PAGES
from genredesk.ui.window import MainWindow


def offer_to_accept(window: MainWindow) -> None:
    AcceptDialog(window, window.session, *window.browser.target()).open()


def offer_to_write(window: MainWindow) -> None:
    # Tag writing is not needed for the first rows, and so not imported before them.
    from genredesk.ui.dialogs.write import WriteDialog

    WriteDialog(window, *window.browser.target()).open()


def add_commands(window: MainWindow) -> None:
    menus, session, when = window.menus, window.session, window.has_pieces

    accept, write = partial(offer_to_accept, window), partial(offer_to_write, window)

    def review() -> None:
        window.end_review() if window.is_reviewing else window.start_review()

    def switch_mode() -> None:
        modes = window.review.modes
        is_paging = window.is_reviewing and modes.currentIndex() == PAGES
        if not window.is_reviewing:
            window.start_review()
        modes.setCurrentIndex(CARDS if is_paging else PAGES)

    def can_write() -> bool:
        return window.has_pieces() and not is_writing(session)

    action = menus.add("Library", "&Accept suggestions…", accept, "Ctrl+Shift+A", when=when)
    menus.add_to_toolbar(action, "accept", "Accept…", "Accept every sure suggestion")
    action = menus.add("Library", "&Review", review, "Ctrl+R", when=when)
    menus.add_to_toolbar(
        action, "review", "Review", "Decide the rest, an album or artist at a time"
    )
    menus.add("Library", "Review a &page at a time", switch_mode, "Ctrl+Shift+R", when=when)
    action = menus.add("Library", "&Write tags…", write, "Ctrl+S", when=can_write)
    menus.add_to_toolbar(action, "write", "Write tags…", "Preview, then write your genres to files")
    menus["Library"].addSeparator()
    menus.add("Library", "&Genres…", lambda: GenresDialog(window, session).open(), "Ctrl+Shift+G")
