"""What shapes the answers: the threshold and the audio encoder."""

from pathlib import Path

from genredesk.features.sound import encoder_install
from genredesk.ui.dialogs.encoder import EncoderDialog, install_encoder
from genredesk.ui.dialogs.threshold import ThresholdDialog
from genredesk.ui.widgets.notice import Notice
from genredesk.ui.window import MainWindow

DECLINED = "encoder/declined"


def add_commands(window: MainWindow) -> None:
    menus = window.menus
    menus.add(
        "Model", "Confidence &threshold…", lambda: ThresholdDialog(window, window.session).open()
    )
    menus.add("Model", "Audio &encoder…", lambda: EncoderDialog(window).open())
    window.drop_takers.append(lambda path: _take_encoder(window, path))
    if not window.settings.value(DECLINED, False, bool):
        _offer_encoder_for_recordings(window)


def _take_encoder(window: MainWindow, path: Path) -> bool:
    is_encoder = path.suffix.lower() == ".whl"
    if is_encoder:
        install_encoder(window, path)
    return is_encoder


def _offer_encoder_for_recordings(window: MainWindow) -> None:
    def poll() -> None:
        if window.session.counts and window.session.counts.has_recordings:
            window.session.counted.disconnect(poll)
            if not encoder_install.encoder_installed():
                offer()

    def offer() -> None:
        gain = encoder_install.ENCODER_GAIN
        words = f"A free download makes GenreDesk hear recordings better. {gain}"
        notice = Notice(words, "Get the encoder…", lambda: EncoderDialog(window).open())
        notice.dismiss.clicked.connect(lambda: window.settings.setValue(DECLINED, True))
        window.show_notice(notice, "encoder")

    window.session.counted.connect(poll)
