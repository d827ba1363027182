"""What PyInstaller would collect, and the app is better without."""

import platform
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

UNUSED_MODULES = [
    # Optional extras of our dependencies, which a developer's environment may hold.
    *("IPython", "PIL", "hypothesis", "matplotlib", "mypy", "pandas", "pytest", "yaml"),
    *("bs4", "charset_normalizer", "cssselect", "html5lib", "threadpoolctl", "torch"),
    *("curses", "pip", "readline", "setuptools", "tkinter"),
    *("PySide6.QtDBus", "PySide6.QtMultimediaWidgets", "lxml.isoschematron", "lxml.objectify"),
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "io", "ndimage", "signal", "stats")),
]

# Searched for in the lower-cased destination. Qt Quick stays: the playback plugin links to it.
UNUSED_FILES = re.compile(
    r"""
    pyside6/.*translations/ | opengl32sw
    | av\.libs/libxau  # only its own xcb needs it; see _unpadded
    | plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/
    | plugins/imageformats/(?!(lib)?qsvg)
    | plugins/.*q(eglfs|gtk3|linuxfb|minimal|vkkhrdisplay|vnc|tvirtualkeyboard)
    | qt6?(eglfs|multimediawidgets|pdf|virtualkeyboard)
    """,
    re.VERBOSE,
)

# On Linux the graphics, font, sound and desktop libraries must be the user's own, to match their
# drivers and settings. These are the ones that a desktop may lack, or have in another version.
BUNDLED_SYSTEM_LIBRARIES = [
    *(f"libxcb-{name}.*" for name in ("cursor", "icccm", "image", "keysyms", "render*")),
    *("libxcb-shape.*", "libxcb-util.*", "libxcb-xkb.*", "libxkbcommon*", "libva.*", "libva-drm.*"),
    *("libbz2.*", "libcrypto.*", "libffi.*", "liblzma.*", "libsqlite3.*", "libssl.*"),
    *("libbrotli*", "libzstd.*"),
]


def drop_unused_files(analysis: Any) -> None:
    if sys.platform == "linux":
        analysis.exclude_system_libraries(BUNDLED_SYSTEM_LIBRARIES)
        analysis.binaries[:] = map(_unpadded, analysis.binaries)
    for files in (analysis.binaries, analysis.datas):
        files[:] = [file for file in files if not UNUSED_FILES.search(_lowered(file[0]))]


def _unpadded(entry: tuple[str, str, str]) -> tuple[str, str, str]:
    """PyAV's xcb and drm libraries serve only video, and unlike Debian's are mostly padding."""
    name, _, kind = entry
    if found := re.fullmatch(r"av\.libs/(libdrm|libxcb[-a-z]*)-[0-9a-f]{8}(\.so\.\d+)[.\d]*", name):
        [system] = Path("/usr/lib").glob(f"{platform.machine()}-linux-gnu/{found[1]}{found[2]}")
        return name, str(system), kind
    return entry


def shrink_linux_libraries(folder: Path) -> None:
    for twin in folder.glob("*/scipy.libs/*"):  # a name holds a hash of the file's contents
        if (twin.parents[1] / "numpy.libs" / twin.name).exists():
            twin.unlink()
            twin.symlink_to(f"../numpy.libs/{twin.name}")
    # Only Python and its extensions: `strip` breaks the libraries that wheels vendor.
    patterns = ("libpython*.so*", "*.cpython-*.so", "*.abi3.so")
    files = [file for pattern in patterns for file in folder.rglob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)


def _lowered(destination: str) -> str:
    return Path(destination).as_posix().lower()
