"""The lists, the genre tree and the folders, with live counts."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QItemSelectionModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from genredesk.library.search.lists import SmartList
from genredesk.paths import display_path
from genredesk.stored_paths import to_path
from genredesk.ui.counts import Counts
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.scope import Scope
from genredesk.ui.theme import colours, domain_dot, font_like, icon
from genredesk.ui.widgets.bars import RIGHT, Index, paint_highlight, paint_text
from genredesk.ui.widgets.plain import tooltip

MOST_SUBFOLDERS = 500  # of one folder
LIST_ICONS = {SmartList.UNWRITTEN: "write"}
ALWAYS_SHOWN = (SmartList.ALL, SmartList.REVIEW, SmartList.DECIDED)  # the rest, if they hold any
INDENT = 14


class SidebarEntry(NamedTuple):
    scope: Scope
    pieces: int | None  # None for a heading
    children: Sequence["SidebarEntry"] = ()


class _Item(QTreeWidgetItem):
    entry: SidebarEntry


class Sidebar(QTreeWidget):
    chosen = Signal(object)

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Lists, genres and folders")
        self.setProperty("role", "flat")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setItemDelegate(_EntryDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setExpandsOnDoubleClick(False)
        self.itemSelectionChanged.connect(self._choose)
        self.itemClicked.connect(self._open_or_close)
        self.itemExpanded.connect(self._expanded)
        self._was_current: QTreeWidgetItem | None = None
        session.counted.connect(self._show_counts)

    def show_list(self, smart_list: SmartList) -> None:
        if item := self.topLevelItem(list(SmartList).index(smart_list)):
            item.setHidden(False)
            self.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _choose(self) -> None:
        for item in self.selectedItems():
            assert isinstance(item, _Item)
            self.chosen.emit(item.entry.scope)

    def _open_or_close(self, item: QTreeWidgetItem) -> None:
        """The first click on an open branch only chooses it."""
        item.setExpanded(not item.isExpanded() or item is not self._was_current)
        self._was_current = item

    def _expanded(self, item: _Item) -> None:
        if item.entry.scope.folder:
            self._session.count_within(item.entry.scope.folder)

    def _show_counts(self) -> None:
        counts = self._session.counts
        assert counts is not None
        entries = [
            SidebarEntry(Scope(smart_list.label, smart_list), counts.lists[smart_list])
            for smart_list in SmartList
        ]
        entries += [SidebarEntry(Scope("Genres"), None), *_genres(counts)]
        entries += [SidebarEntry(Scope("Folders"), None), *_folders(counts, None)]
        current = self.currentItem()
        self.blockSignals(True)
        self._fill(self.invisibleRootItem(), entries)
        for place, smart_list in enumerate(SmartList):
            if (item := self.topLevelItem(place)) and item is not current:
                item.setHidden(smart_list not in ALWAYS_SHOWN and not counts.lists[smart_list])
        self.blockSignals(False)
        if current is None or current.treeWidget() is None:
            self.clearSelection()
            self.show_list(SmartList.ALL)
        self.viewport().update()

    def _fill(self, parent: QTreeWidgetItem, entries: Sequence[SidebarEntry]) -> None:
        """Items are kept where they can be, and with them what is open and what is chosen."""
        wanted = {_identity(entry) for entry in entries}
        items = {}
        for place in reversed(range(parent.childCount())):
            item = parent.child(place)
            assert isinstance(item, _Item)
            if _identity(item.entry) in wanted:
                items[_identity(item.entry)] = item
            else:
                parent.takeChild(place)
        for place, entry in enumerate(entries):
            item = items.get(_identity(entry))
            if item is None:
                item = _new_item(entry)
                parent.insertChild(place, item)
                item.setExpanded(entry.scope.genre is not None and item.parent() is None)
            elif item.entry == entry:
                continue
            item.entry = entry
            item.setText(0, entry.scope.title)
            if entry.pieces is not None:
                spoken = f"{entry.scope.title}, {entry.pieces}"
                item.setData(0, Qt.ItemDataRole.AccessibleTextRole, spoken)
            self._fill(item, entry.children)


def _identity(entry: SidebarEntry) -> object:
    return entry.scope.genre or entry.scope.folder or entry.scope.title


def _new_item(entry: SidebarEntry) -> _Item:
    item = _Item()
    item.entry = entry
    if entry.pieces is None:
        item.setFlags(Qt.ItemFlag.NoItemFlags)
    if entry.scope.folder:
        item.setToolTip(0, tooltip(display_path(entry.scope.folder)))
        item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
    return item


def _genres(counts: Counts) -> list[SidebarEntry]:
    def entry(slug: str) -> SidebarEntry:
        within = filter(counts.genres.get, counts.taxonomy.children(slug))
        scope = Scope(counts.taxonomy.name(slug), genre=slug)
        return SidebarEntry(scope, counts.genres.get(slug, 0), [entry(child) for child in within])

    return [entry(domain) for domain in counts.taxonomy.domains if counts.genres.get(domain)]


def _folders(counts: Counts, within: Path | None) -> list[SidebarEntry]:
    folders = counts.folders.get(within, {})
    shown = {to_path(path): count for path, count in islice(folders.items(), MOST_SUBFOLDERS)}
    entries = [
        SidebarEntry(
            Scope(display_path(path.name or path), folder=path), count, _folders(counts, path)
        )
        for path, count in shown.items()
    ]
    if more := len(folders) - len(entries):
        entries.append(SidebarEntry(Scope(f"{more:,} more: search path:name"), None))
    return entries


class _EntryDelegate(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = self._sidebar.itemFromIndex(index)
        assert isinstance(item, _Item)
        scope, count, children = item.entry
        area = option.rect.adjusted(6, 0, -6, 0)
        if count is None:
            painter.setFont(font_like(option.font, scale=0.86, bold=True))
            paint_text(painter, area.adjusted(0, 8, 0, 0), scope.title, colours().muted)
            return
        paint_highlight(painter, option.rect, option.state)
        depth = _depth(index)
        if picture := self._icon(scope, depth):
            picture.paint(
                painter, QRect(area.left() + INDENT * depth, area.top(), 16, area.height())
            )
        area.setLeft(area.left() + 23 + INDENT * max(depth - bool(scope.genre), 0))
        painter.setFont(font_like(option.font, scale=0.9))
        figure = f"{count:,}" if count else ""
        paint_text(painter, area, figure, colours().muted, RIGHT)
        area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(figure) - 4)
        is_bold = option.state & QStyle.StateFlag.State_Selected or (scope.genre and not depth)
        painter.setFont(font_like(option.font, bold=bool(is_bold)))
        paint_text(painter, area, scope.title, colours().text if count else colours().muted)
        after = area.left() + painter.fontMetrics().horizontalAdvance(scope.title) + 3
        if children and not item.isExpanded() and after + 12 < area.right():
            icon("right").paint(painter, QRect(after, area.top() + 1, 12, area.height()))

    def _icon(self, scope: Scope, depth: int) -> QIcon | None:
        if scope.genre:
            return None if depth else domain_dot(scope.genre)
        return icon(
            "folder" if scope.folder else LIST_ICONS.get(scope.smart_list, scope.smart_list)
        )


def _depth(index: Index) -> int:
    return 1 + _depth(index.parent()) if index.parent().isValid() else 0
