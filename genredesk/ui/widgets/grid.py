"""A read-only table of text for dialogs, which words only the rows that are looked at."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtWidgets import QTableView

from genredesk.ui.widgets.bars import Index
from genredesk.ui.widgets.plain import tooltip

Record = TypeVar("Record")
ROOT = QModelIndex()


class _GridModel(QAbstractTableModel):
    def __init__(
        self, headings: Sequence[str], cells: Callable[[Any], Sequence[str]], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._headings, self._cells = headings, cells
        self.records: Sequence[Any] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.records)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._headings[section]
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or role not in (
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.ToolTipRole,
        ):
            return None
        text = self._cells(self.records[index.row()])[index.column()]
        return text if role == Qt.ItemDataRole.DisplayRole else tooltip(text)


class Grid(QTableView, Generic[Record]):
    """`widths` has each heading's width in digits; 0 marks those that share the spare room."""

    def __init__(
        self, name: str, widths: dict[str, int], cells: Callable[[Record], Sequence[str]]
    ) -> None:
        super().__init__()
        self._model = _GridModel(list(widths), cells, self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setProperty("role", "grid")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        for place, width in enumerate(widths.values()):
            if width:
                header.resizeSection(place, width * self.fontMetrics().horizontalAdvance("0"))
            else:
                header.setSectionResizeMode(place, header.ResizeMode.Stretch)

    @property
    def current(self) -> Record | None:
        place = self.currentIndex().row()
        return self._model.records[place] if place >= 0 else None

    def show_records(self, records: Sequence[Record]) -> None:
        place = max(self.currentIndex().row(), 0)
        self._model.beginResetModel()
        self._model.records = records
        self._model.endResetModel()
        self.selectRow(min(place, len(records) - 1))

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would word every row."""
