"""The table's model: all the ids, and only the rows that have been looked at."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from genredesk.library.db.connection import Library
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.ui.table.columns import COLUMNS, GENRES, TAGS
from genredesk.ui.table.scope import NO_IDS, IdArray
from genredesk.ui.widgets.bars import Index
from genredesk.ui.widgets.plain import tooltip

PAGE = 32
MOST_PAGES = 64
ROOT = QModelIndex()

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_TEXT_ROLES = {_Role.DisplayRole.value, _Role.EditRole.value, _Role.AccessibleTextRole.value}
_FIXED = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | _Flag.ItemNeverHasChildren
_FLAGS = [_FIXED | _Flag.ItemIsEditable if each in (GENRES, TAGS) else _FIXED for each in COLUMNS]
_HEADINGS = {_Role.DisplayRole.value: [column.heading for column in COLUMNS]}


class PieceModel(QAbstractTableModel):
    def __init__(self, library: Library, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._library = library
        self._pages: dict[int, list[Row]] = {}
        self.ids = NO_IDS
        self.taxonomy = library.genre_state.all

    def row_at(self, place: int) -> Row:
        page, offset = divmod(place, PAGE)
        if page not in self._pages:
            if len(self._pages) >= MOST_PAGES:
                self._pages.clear()
            ids = self.ids[page * PAGE : (page + 1) * PAGE]
            self._pages[page] = browse.rows(self._library, ids)
        return self._pages[page][offset]

    def show_ids(self, ids: IdArray) -> None:
        """Rows come and go at the end, and the rest change: a reset would end an edit."""
        old, new = len(self.ids), len(ids)
        self.taxonomy = self._library.genre_state.all
        if new < old:
            self.beginRemoveRows(ROOT, new, old - 1)
            self._keep(self.ids[:new])
            self.endRemoveRows()
        if kept := min(old, new):
            self._keep(ids[:kept])
            self.dataChanged.emit(self.index(0, 0), self.index(kept - 1, len(COLUMNS) - 1))
        if new > old:
            self.beginInsertRows(ROOT, old, new - 1)
            self._keep(ids)
            self.endInsertRows()

    def _keep(self, ids: IdArray) -> None:
        self.ids = ids
        self._pages.clear()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS[index.column()] if index.isValid() else _Flag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role in _HEADINGS and orientation == Qt.Orientation.Horizontal:
            return _HEADINGS[role][section]
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or (role not in _TEXT_ROLES and role != _Role.ToolTipRole):
            return None
        text = COLUMNS[index.column()].text(self.row_at(index.row()), self.taxonomy)
        return text if role in _TEXT_ROLES else tooltip(text)
