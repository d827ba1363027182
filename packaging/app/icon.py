"""The app's icon, in the format that each platform wants."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader


def render_icon(root: Path, target: Path, pixels: int) -> str:
    """The target's extension chooses the format."""
    drawing = QImageReader(str(root / "resources" / "icons" / "genredesk.svg"))
    drawing.setScaledSize(QSize(pixels, pixels))
    if not drawing.read().save(str(target)):
        raise SystemExit(f"{target}: Qt could not render the icon ({drawing.errorString()})")
    return str(target)
