"""What PyInstaller would collect, and the app is better without."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

UNUSED_MODULES = [
    # Optional extras of our dependencies, which a developer's environment may hold.
    *("IPython", "PIL", "hypothesis", "matplotlib", "mypy", "pandas", "pytest", "yaml"),
    *("curses", "pip", "readline", "setuptools", "tkinter"),
    *("PySide6.QtDBus", "PySide6.QtMultimediaWidgets", "lxml.isoschematron", "lxml.objectify"),
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "io", "ndimage", "signal", "stats")),
]

# Searched for in the lower-cased destination. Qt Quick stays: the playback plugin links to it.
UNUSED_FILES = re.compile(
    r"""
    pyside6/.*translations/ | opengl32sw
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
    for files in (analysis.binaries, analysis.datas):
        files[:] = [file for file in files if not UNUSED_FILES.search(_lowered(file[0]))]


def shrink_linux_libraries(folder: Path) -> None:
    # Only Python and its extensions: `strip` breaks the libraries that wheels vendor.
    patterns = ("libpython*.so*", "*.cpython-*.so", "*.abi3.so")
    files = [file for pattern in patterns for file in folder.rglob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)


def _lowered(destination: str) -> str:
    return Path(destination).as_posix().lower()
