"""The window's colours, type and icons, in light and dark."""

import zlib
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from genredesk.paths import RESOURCES
from genredesk.taxonomy.tree import bundled_taxonomy

ICONS = RESOURCES / "icons"


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    stripe: str
    line: str
    track: str  # the empty part of a bar
    text: str
    muted: str
    faint: str
    accent: str
    link: str
    selection: str
    hover: str
    warning: str
    domains: tuple[str, ...]  # by the domain's position in the taxonomy


LIGHT = Colours(
    window="#f3f4f7",
    base="#ffffff",
    stripe="#f9fafc",
    line="#dcdfe6",
    track="#e4e7ed",
    text="#1c2230",
    muted="#5d6676",
    faint="#a2a9b6",
    accent="#3558d4",
    link="#3558d4",
    selection="#dde5fc",
    hover="#e8ebf1",
    warning="#b93a2b",
    domains=("#8257e0", "#d4820a", "#0e9683", "#cf4a86", "#2f86cf", "#6f8f1c"),
)
DARK = Colours(
    window="#1c1f27",
    base="#14161c",
    stripe="#181b22",
    line="#30353f",
    track="#313642",
    text="#e5e8ef",
    muted="#9ba3b2",
    faint="#5f6776",
    accent="#4669e6",
    link="#8ea8ff",
    selection="#2a3760",
    hover="#272b36",
    warning="#ff8f80",
    domains=("#b394ff", "#f2a93b", "#35c4ad", "#f283b4", "#6db8f5", "#a9cc4e"),
)

_current = LIGHT


def colours() -> Colours:
    return _current


def domain_colour(domain: str | None) -> QColor:
    """Also takes the name of one of the theme's colours."""
    taxonomy, domain = bundled_taxonomy(), domain or "faint"
    if domain in taxonomy:  # a house list may make a domain of any node
        place = list(taxonomy.domains).index(taxonomy.domain_of(domain))
    elif isinstance(named := vars(_current).get(domain), str):
        return QColor(named)
    else:
        place = zlib.crc32(domain.encode())
    return QColor(_current.domains[place % len(_current.domains)])


def apply_theme(appearance: str = "system") -> None:
    """Dress the application in "light", "dark", or whichever the "system" has."""
    global _current
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = system_is_dark if appearance == "system" else appearance == "dark"
    _current = DARK if is_dark else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    template = Template((RESOURCES / "window.qss").read_text(encoding="utf-8"))
    points = application.font().pointSizeF()
    sheet = template.substitute(
        asdict(_current),
        icons=ICONS.as_posix(),
        small=f"{points * 0.86:.1f}pt",
        medium=f"{points * 1.12:.1f}pt",
        large=f"{points * 1.35:.1f}pt",
        huge=f"{points * 1.9:.1f}pt",
    )
    if sheet != application.styleSheet():
        if not application.styleSheet():
            application.setStyle("Fusion")
        application.setPalette(_palette(_current))
        application.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.window))
    for colour, roles in (
        (chosen.base, [role.Base, role.ToolTipBase]),
        (chosen.stripe, [role.AlternateBase]),
        (chosen.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (chosen.text, [role.HighlightedText]),
        (chosen.muted, [role.PlaceholderText]),
        (chosen.selection, [role.Highlight]),
        (chosen.accent, [role.Accent]),
        (chosen.link, [role.Link]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette


@cache
def icon(name: str) -> QIcon:
    """The line icons are a grey that reads on both light and dark."""
    return QIcon(str(ICONS / f"{name}.svg"))


def domain_dot(domain: str) -> QIcon:
    return _dot(domain_colour(domain).name())


@cache
def _dot(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(10, 10, 28, 28)
    return QIcon(pixmap)


def font_like(font: QFont, *, scale: float = 1.0, bold: bool = False) -> QFont:
    changed = QFont(font)
    changed.setPointSizeF(font.pointSizeF() * scale)
    changed.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return changed
