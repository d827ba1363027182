"""The main window: it lays out the panes and connects them. Commands are added from outside."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget, QWidget

from genredesk.library.db.connection import Library
from genredesk.library.search.lists import SmartList
from genredesk.paths import RESOURCES, data_folder, default_library, display_path
from genredesk.ui.dialogs.base import pick_folder
from genredesk.ui.dialogs.new_genres import NewGenresDialog
from genredesk.ui.failures import Failures
from genredesk.ui.menus import Menus
from genredesk.ui.pane.pane import Pane
from genredesk.ui.progress_strip import ProgressStrip
from genredesk.ui.review.screen import Review
from genredesk.ui.scanner import Scanner
from genredesk.ui.session import LibrarySession
from genredesk.ui.sidebar import Sidebar
from genredesk.ui.table.browser import Browser
from genredesk.ui.table.scope import IdArray, Scope
from genredesk.ui.theme import apply_theme
from genredesk.ui.welcome import Welcome
from genredesk.ui.widgets.drop_zone import FileDrops
from genredesk.ui.widgets.notice import Notice
from genredesk.ui.widgets.plain import column


class MainWindow(QMainWindow):
    closing = Signal()

    def __init__(self, library: Library, settings: QSettings) -> None:
        super().__init__()
        is_default = library.path == default_library()
        self.setWindowTitle("GenreDesk" if is_default else display_path(library.path.stem))
        self.settings = settings
        self.follow_appearance()
        self.failures = Failures(self)
        self.session = session = LibrarySession(library, self.failures.report, self)
        self.scanner = Scanner(session)
        self.menus = Menus(self)
        self.welcome = Welcome(self.add_folder, self.try_samples)
        self.sidebar, self.browser, self.review = (
            Sidebar(session),
            Browser(session),
            Review(session),
        )
        self.pane = Pane(session)
        self.strip = ProgressStrip(session)
        # Each may claim a dropped file that is not music, by answering True.
        self.drop_takers: list[Callable[[Path], bool]] = []
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self._centre = QStackedWidget()
        self._centre.addWidget(self.browser)
        self._centre.addWidget(self.review)
        self.splitter = QSplitter(
            Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False
        )
        for part in (self.sidebar, self._centre, self.pane):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([208, 700, 336])
        self._pages = QStackedWidget()
        self._pages.addWidget(self.splitter)
        self._pages.addWidget(self.welcome)
        self._notices = QStackedWidget()  # one at a time, the newest first
        self._notices.widgetRemoved.connect(self._show_notices)
        self._centre.currentChanged.connect(self._show_notices)
        self._notices.hide()
        whole = QWidget()
        layout = column(self._notices, self._pages, spacing=0)
        layout.setStretch(1, 1)
        whole.setLayout(layout)
        self.setCentralWidget(whole)
        self.setStatusBar(self.strip)

    def _connect(self) -> None:
        QApplication.styleHints().colorSchemeChanged.connect(self.follow_appearance)
        FileDrops(self, self.welcome.zone).dropped.connect(self.add_paths)
        self.failures.repeated.connect(self.session.status_message)
        self.session.new_genres_typed.connect(self._ask_about_new_genres)
        self.sidebar.chosen.connect(self._show_scope)
        self.browser.listed.connect(self._choose_page)
        self.browser.table.selected.connect(self._show_selection)
        self.review.turned.connect(self._turn_review)
        self.review.left.connect(self.end_review)
        for asker in (self.browser.table, self.review):
            asker.play_asked.connect(self.pane.listening.play_or_pause)
        self.session.counted.connect(self._choose_page)
        self.session.jobs_changed.connect(self.menus.refresh)

    def _ask_about_new_genres(self, names: list[str], then: Callable[[list[str]], object]) -> None:
        dialog = NewGenresDialog(self, self.session.library.genre_state, names, then)
        dialog.rejected.connect(self.session.changed)  # lines show what is saved again
        dialog.open()

    @property
    def is_reviewing(self) -> bool:
        return self._centre.currentWidget() is self.review

    @property
    def is_empty(self) -> bool:
        return self._pages.currentWidget() is self.welcome

    @property
    def is_idle(self) -> bool:
        return self.session.is_idle and self.pane.is_idle and self.browser.filters.is_idle

    def selection(self) -> IdArray:
        return self.review.ids if self.is_reviewing else self.browser.table.selected_ids()

    def folder_in_hand(self) -> Path | None:
        """The folder chosen in the sidebar, else that of the selected piece."""
        piece = self.pane.piece
        return self.browser.scope.folder or (piece.path.parent if piece else None)

    def show_only(self, title: str, ids: Sequence[int]) -> None:
        """Lists just these pieces, in this order, until something else is chosen."""
        self.sidebar.clearSelection()
        self.browser.search.clear()
        self.browser.table.header.clear_sort()
        self._show_scope(Scope(title, only=tuple(ids)))

    def has_pieces(self) -> bool:
        return not self.is_empty

    def follow_appearance(self) -> None:
        apply_theme(str(self.settings.value("appearance", "system")))

    def show_notice(self, notice: Notice, topic: str) -> None:
        """It takes the place of any earlier one on the topic."""
        for earlier in self.findChildren(Notice, topic):
            earlier.deleteLater()
        notice.setObjectName(topic)
        self._notices.setCurrentIndex(self._notices.addWidget(notice))
        self._show_notices()

    def _show_notices(self) -> None:
        self._notices.setVisible(self._notices.count() > 0 and not self.is_reviewing)

    def add_paths(self, paths: Sequence[Path]) -> None:
        if music := [path for path in paths if not any(take(path) for take in self.drop_takers)]:
            self.scanner.add(music)
            if not self.is_reviewing:
                self.sidebar.show_list(SmartList.ALL)
                self.browser.reveal(music[0])

    def add_folder(self) -> None:
        if folder := pick_folder(self, "Add a folder of music"):
            self.add_paths([folder])

    def try_samples(self) -> None:
        # A copy, since the program's own folder moves with each release.
        folder = data_folder() / "Samples"
        folder.mkdir(parents=True, exist_ok=True)
        for sample in (RESOURCES / "samples").iterdir():
            if not (folder / sample.name).exists():
                shutil.copyfile(sample, folder / sample.name)
        self.add_paths([folder])

    def start_review(self) -> None:
        self._centre.setCurrentWidget(self.review)
        self.review.start(self.browser.listing)
        self.review.setFocus()
        self._show_selection()

    def end_review(self) -> None:
        if self.is_reviewing:
            self.review.stop()
            self._centre.setCurrentWidget(self.browser)
            self.browser.table.setFocus()
            self._show_selection()

    def _turn_review(self) -> None:
        """Someone who is listening goes on listening."""
        was_playing = self.pane.listening.player.is_playing
        self._show_selection()
        if was_playing and not self.pane.listening.player.is_loaded:
            self.pane.listening.play_or_pause()

    def _show_scope(self, scope: Scope) -> None:
        self.browser.show_scope(scope)
        if self.is_reviewing:
            self.review.start(self.browser.listing)

    def _show_selection(self) -> None:
        self.pane.show_pieces(self.selection())
        self.menus.refresh()

    def _choose_page(self) -> None:
        counts = self.session.counts
        is_listing = len(self.browser.table.pieces.ids) > 0
        is_empty = counts is not None and not counts.lists[SmartList.ALL] and not is_listing
        if is_empty != self.is_empty:
            self._pages.setCurrentWidget(self.welcome if is_empty else self.splitter)
            (self.welcome.add_folder if is_empty else self.browser.table).setFocus()
        self.menus.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.pane.editor.save()
        self.browser.table.save_edit()
        self.closing.emit()
        self.hide()
        self.pane.listening.stop()
        self.pane.worker.close()
        self.review.covers.close()
        self.browser.filters.executor.close()
        self.session.close()
