"""Labels, buttons and layouts. Text given to them is never taken for markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from genredesk.ui.theme import icon

STRETCH = None
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | int | None  # an int is a gap


class Label(QLabel):
    """Wraps its text. `role` picks a look from the style sheet."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setText(text)

    def minimumSizeHint(self) -> QSize:
        # A long word, such as a path, must not force its window wider.
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), 40), hint.height()) if self.wordWrap() else hint

    def say(self, text: str) -> None:
        """Show the text, or take no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))


class Line(Label):
    """One line, cut short if it does not fit, with the whole text in its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role, wrap=False)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        policy.setHorizontalStretch(1)
        self.setSizePolicy(policy)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def tooltip(text: str) -> str:
    """Tooltips guess whether they hold markup, so they are given markup that spells the text."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def without_mnemonic(text: str) -> str:
    """For buttons and menus, where "R&B" would lose its ampersand."""
    return text.replace("&", "&&")


def button(text: str, pressed: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: pressed())
    return widget


def icon_button(name: str, description: str, pressed: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: pressed())
    relabel(widget, name, description)
    return widget


def relabel(widget: QToolButton, name: str, description: str) -> None:
    widget.setIcon(icon(name))
    widget.setAccessibleName(description)
    widget.setToolTip(description)


def frame(role: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def _filled(layout: Box, items: tuple[Item, ...], margin: int, spacing: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
