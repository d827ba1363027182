"""Where the bundled resources and the user's own data live."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the resources inside the package; a checkout keeps them beside it.
RESOURCES = _PACKAGE / "resources"
if not RESOURCES.is_dir():
    RESOURCES = _PACKAGE.parent / "resources"


def data_folder() -> Path:
    """Holds the default library, the audio encoder, the user's spellings and the log."""
    if chosen := os.environ.get("GENREDESK_DATA"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("GenreDesk", appauthor=False)


def default_library() -> Path:
    return data_folder() / "library.db"


def display_path(path: str | os.PathLike[str]) -> str:
    """The path as text that can always be printed, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
