"""The menu bar and the toolbar, to which each family of commands adds its own."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from genredesk.ui.theme import icon

TITLES = ("&File", "&Edit", "&Library", "&Model", "&View", "&Help")
Shortcut = str | QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._menus = {title[1:]: window.menuBar().addMenu(title) for title in TITLES}
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self.toolbar = window.addToolBar("Main commands")
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(18, 18))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)

    def __getitem__(self, name: str) -> QMenu:
        return self._menus[name]

    def add(
        self,
        menu: str | QMenu,
        text: str,
        chosen: Callable[[], object],
        *shortcuts: Shortcut,
        when: Callable[[], object] | None = None,
    ) -> QAction:
        """`when` says whether the command can be used, and is asked after every change."""
        action = QAction(text, self._window)
        keys = [QKeySequence(shortcut) for shortcut in shortcuts]
        action.setShortcuts(list({key.toString(): key for key in keys if key.count()}.values()))
        action.triggered.connect(lambda: chosen())
        (self[menu] if isinstance(menu, str) else menu).addAction(action)
        if when is not None:
            self._conditions.append((action, when))
        return action

    def add_to_toolbar(self, action: QAction, icon_name: str, label: str, tip: str) -> None:
        action.setIcon(icon(icon_name))
        action.setIconVisibleInMenu(False)
        action.setIconText(label)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{tip} ({keys})" if keys else tip)
        self.toolbar.addAction(action)
        self.toolbar.widgetForAction(action).setAccessibleName(label)

    def refresh(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
