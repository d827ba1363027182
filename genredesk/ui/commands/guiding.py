"""Puts the next step above the table, and connects it to the commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QBoxLayout

from genredesk.library.search.lists import SmartList
from genredesk.ui.commands import exchange, reviewing
from genredesk.ui.next_step import NextStep, Step
from genredesk.ui.window import MainWindow

_COMMANDS: dict[Step, Callable[[MainWindow], None]] = {
    Step.ACCEPT: reviewing.offer_to_accept,
    Step.REVIEW: MainWindow.start_review,
    Step.WRITE: reviewing.offer_to_write,
    Step.EXPORT: exchange.export_pieces,
}


def add_commands(window: MainWindow) -> None:
    def take(command: Callable[[MainWindow], None]) -> None:
        """The step counts the whole library, so that is what its command is given."""
        window.browser.search.clear()
        window.sidebar.show_list(SmartList.ALL)
        if len(window.selection()) > 1:
            window.browser.table.clearSelection()
        window.browser.refresh()
        window.session.read(lambda _: None, lambda _: command(window))

    def show(is_shown: bool) -> None:
        window.settings.setValue("next step", is_shown)
        action.setChecked(is_shown)
        line.setVisible(is_shown)

    line = NextStep(window.session, {step: partial(take, one) for step, one in _COMMANDS.items()})
    layout = window.browser.layout()
    assert isinstance(layout, QBoxLayout)
    layout.insertWidget(0, line)
    action = window.menus.add("View", "Next s&tep", lambda: show(line.isHidden()))
    action.setCheckable(True)
    show(bool(window.settings.value("next step", True, bool)))
    line.dismissed.connect(lambda: show(False))
    window.closing.connect(line.executor.close)
