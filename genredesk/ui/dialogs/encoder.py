"""Installing the optional audio encoder, whose file is taken by drop."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices

from genredesk.features.sound import encoder_install
from genredesk.ui.dialogs.base import Dialog, pick_file
from genredesk.ui.widgets.drop_zone import FileDrops
from genredesk.ui.widgets.plain import STRETCH, Label, button, column, frame, row
from genredesk.ui.window import MainWindow


def install_encoder(window: MainWindow, source: Path) -> None:
    def analyse_again(_: None) -> None:
        window.session.status_message.emit(
            "The encoder is installed. Recordings are being analysed again."
        )
        window.scanner.rescan(asked=False)

    window.session.edit(lambda _: encoder_install.install_encoder(source), analyse_again)


class EncoderDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "Audio encoder")
        self._window = window
        about = Label(
            "With the encoder, slightly more recordings get a suggestion, and a scan takes twice "
            "as long. It is MSD_musicnn, by Jordi Pons and Xavier Serra, under the ISC licence. "
            "GenreDesk checks their file, takes its weights, and runs nothing from it."
        )
        if encoder_install.encoder_installed():
            self.set_body(about, Label("It is installed, and in use.", "verdict"))
            return
        command = Label(encoder_install.DOWNLOAD_COMMAND, "hint")
        command.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        page = button("&Open the makers’ repository", self._open_repository)
        prompt = Label(f"2. Drop {encoder_install.WHEEL_NAME} here")
        prompt.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choose = row(STRETCH, button("&Choose the file…", self._choose), STRETCH)
        zone = frame("drop", column(prompt, choose, margin=22))
        download = row(
            column(Label("1. Download their file with this command"), command, spacing=0), page
        )
        download.setStretch(0, 1)
        self.set_body(about, 4, download, zone)
        self.setMinimumWidth(560)
        FileDrops(self, zone).dropped.connect(lambda paths: self._install(paths[0]))

    def _open_repository(self) -> None:
        QDesktopServices.openUrl(QUrl(encoder_install.REPOSITORY_URL))

    def _choose(self) -> None:
        if source := pick_file(self, "Choose the encoder", "Python wheel (*.whl)"):
            self._install(source)

    def _install(self, source: Path) -> None:
        install_encoder(self._window, source)
        self.accept()
