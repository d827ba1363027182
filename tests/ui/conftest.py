import pytest

from genredesk.ui.pane.pane import Pane
from tests.library import stock
from tests.ui.driver import Driver


@pytest.fixture
def driver(qtbot, library):
    """Not yet open. A test fails if it leaves a dialog, such as an error's, on the screen."""
    driving = Driver(qtbot, library.path)
    yield driving
    left = driving.dialog and (driving.words(driving.dialog), driving.dialog.close())
    driving.close()
    assert not left


@pytest.fixture
def no_reading(monkeypatch):
    """For made-up pieces, which have no file for the pane to read."""
    monkeypatch.setattr(Pane, "_inspect", lambda _: None)


@pytest.fixture
def stocked(driver, library, no_reading):
    """A window on five made-up pieces."""
    stock.add(library, "Epistle", {"bop": 0.95}, artist="Ada")
    stock.add(library, "Bourrée", {"baroque": 0.92}, artist="Bo")
    stock.add(library, "Drift", {"bop": 0.5, "bossa": 0.4}, artist="Cy")
    stock.add(library, "Anthem", {"rock": 0.35, "pop": 0.2, "bop": 0.15}, artist="Di")
    stock.add(library, "Canto", {"latin": 0.45, "bossa": 0.3, "folk": 0.1}, artist="Ed")
    return driver.open()
