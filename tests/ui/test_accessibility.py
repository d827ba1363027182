"""Every control has a name and a way in from the keyboard, and users' text stays text."""

import re
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QColor, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QRadioButton,
    QSlider,
    QToolBar,
    QWidget,
)

from genredesk.ui import theme
from genredesk.ui.pane.timeline import Timeline
from tests.library import stock

CONTROLS = QAbstractButton | QAbstractItemView | QComboBox | QLineEdit | QPlainTextEdit | QSlider
DIALOGS = [
    "Accept suggestions",
    "Write tags",
    "Genres",
    "History",
    "Set genre and tags",
    "Confidence threshold",
    "Audio encoder",
    "Keyboard shortcuts",
    "About",
]


def check_controls(top):
    controls = [one for one in top.findChildren(QWidget) if isinstance(one, CONTROLS | Timeline)]
    for control in controls:
        is_part = isinstance(control, QHeaderView) or isinstance(control.parent(), CONTROLS)
        if is_part or control.window() is not top or control.objectName().startswith("qt_"):
            continue
        assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name), control
        # The toolbar's commands are all in the menus too, and arrows reach radio buttons.
        if not isinstance(control.parent(), QToolBar) and not isinstance(control, QRadioButton):
            assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control
    assert all(
        one.textFormat() == Qt.TextFormat.PlainText
        for one in top.findChildren(QLabel)
        if one.buddy() is None
    )


def test_the_windows_controls(stocked):
    check_controls(stocked.window)


def test_each_dialogs_controls(stocked):
    for command in DIALOGS:
        stocked.choose(command)
        check_controls(stocked.dialog)
        stocked.press("Esc")
        assert stocked.dialog is None


def test_no_key_means_two_things(stocked):
    actions = stocked.window.findChildren(QAction)
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert max(keys.values()) == 1
    for menu in stocked.window.findChildren(QMenu):
        letters = re.findall(r"&(\w)", " ".join(one.text().lower() for one in menu.actions()))
        assert len(letters) == len(set(letters)), menu.title()


def test_markup_in_a_title_stays_text(driver, library, no_reading):
    title = "<b>R&B <img src=x>"
    stock.add(library, title, {"soul": 0.9})
    driver.open()
    label = driver.window.pane.title
    tips = label.toolTip(), driver.table.pieces.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert label.text() == title
    assert [QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips] == [title] * 2


def luminance(colour):
    levels = QColor(colour).getRgbF()[:3]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in levels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks(colours):
    for ink in (colours.text, colours.muted, colours.link, colours.warning):
        for ground in (colours.base, colours.window, colours.selection):
            dark, light = sorted([luminance(ink), luminance(ground)])
            assert (light + 0.05) / (dark + 0.05) >= 4.5, (ink, ground)


def test_the_appearance_can_be_chosen(stocked):
    stocked.choose("Dark")
    assert stocked.table.palette().base().color() == QColor(theme.DARK.base)
    stocked.choose("Follow the system")
    assert stocked.table.palette().base().color() == QColor(theme.LIGHT.base)


def test_the_window_follows_the_systems_scheme(stocked, qapp, monkeypatch):
    hints = qapp.styleHints()
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    stocked.settle()
    assert stocked.table.palette().base().color() == QColor(theme.DARK.base)
