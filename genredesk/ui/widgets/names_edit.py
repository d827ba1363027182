"""A line for one or more names, completed as they are typed."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QWidget

from genredesk.library.labels.genres import SEPARATOR, split_names
from genredesk.ui.widgets.plain import ENTER


def join_names(names: Iterable[str]) -> str:
    return f"{SEPARATOR} ".join(names)


def completions(text: str, known: Iterable[str], likely: Sequence[str]) -> list[str]:
    """The names that hold the text: the very name, then those that start so, the `likely` first."""
    typed, ranks = text.strip().casefold(), {name: rank for rank, name in enumerate(likely)}
    return sorted(
        (name for name in known if typed and typed in name.casefold()),
        key=lambda name: (
            name.casefold() != typed,
            not name.casefold().startswith(typed),
            ranks.get(name, len(ranks)),
            len(name),
        ),
    )


class NamesEdit(QLineEdit):
    """Enter takes the highlighted completion, if any, and then emits `entered`."""

    entered = Signal()

    def __init__(
        self, name: str, known: Callable[[], Sequence[str]], parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self._known = known
        self.likely: Sequence[str] = ()  # offered first, in this order
        self._matches = QStringListModel(self)
        self._completer = QCompleter(self._matches, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self._completer.activated.connect(self._complete)
        popup = self._completer.popup()
        assert popup is not None
        self.popup = popup
        popup.setAccessibleName(f"{name}: completions")
        popup.installEventFilter(self)
        self.textEdited.connect(self._offer)

    def names(self) -> list[str]:
        return split_names(self.text())

    def set_names(self, names: Iterable[str]) -> None:
        self.setText(join_names(names))

    def _offer(self, text: str) -> None:
        typed = text.rpartition(SEPARATOR)[2].strip().casefold()
        matches = completions(typed, self._known(), self.likely)
        self._matches.setStringList(matches)
        if not matches:
            self.popup.hide()
            return
        self._completer.complete()
        # Only a name that starts as typed is taken unasked: "Bop" must not turn into "Pre-bop".
        first = 0 if matches[0].casefold().startswith(typed) else -1
        self.popup.setCurrentIndex(self.popup.model().index(first, 0))

    def _complete(self, name: str) -> None:
        self.set_names([*split_names(self.text().rpartition(SEPARATOR)[0]), name])
        self.setModified(True)

    def event(self, event: QEvent) -> bool:
        # Once what was typed has been saved, Undo is the library's and not the line's.
        is_undo = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)
        if is_undo and event.type() == QEvent.Type.ShortcutOverride and not self.isModified():
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() not in (*ENTER, Qt.Key.Key_Tab):
            return False
        if self.popup.currentIndex().isValid():
            self._complete(self.popup.currentIndex().data())
        self.popup.hide()
        if event.key() in ENTER:
            self.entered.emit()
        else:
            QApplication.sendEvent(self, event)
        return True
