"""What shapes the answers: the threshold and the audio encoder."""

from pathlib import Path

from genredesk.ui.dialogs.encoder import EncoderDialog, install_encoder
from genredesk.ui.dialogs.threshold import ThresholdDialog
from genredesk.ui.window import MainWindow


def add_commands(window: MainWindow) -> None:
    menus = window.menus
    menus.add(
        "Model", "Confidence &threshold…", lambda: ThresholdDialog(window, window.session).open()
    )
    menus.add("Model", "Audio &encoder…", lambda: EncoderDialog(window).open())
    window.drop_takers.append(lambda path: _take_encoder(window, path))


def _take_encoder(window: MainWindow, path: Path) -> bool:
    is_encoder = path.suffix.lower() == ".whl"
    if is_encoder:
        install_encoder(window, path)
    return is_encoder
