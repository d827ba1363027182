"""Which model a library has switched on."""

from pathlib import Path

from genredesk.models.active import ACTIVE_SETTING, BUNDLED, ModelChoice, model_file, numbered_model

SWITCHING_SETTING = "switching"  # set until every piece is rescored with the model in use


def active_model(library: Path) -> ModelChoice:
    """The library need not exist."""
    if not (library.is_file() and model_file(library, BUNDLED).parent.is_dir()):
        return ModelChoice()
    from genredesk.library.db.connection import Library  # most libraries have no model to ask for

    with Library(library, check=False) as opened:
        return numbered_model(library, opened.setting(ACTIVE_SETTING, BUNDLED))


def choose_model(library: Path, folder: Path | None, method: str | None) -> ModelChoice:
    """What a command's `--model` and `--method` ask for; without them, the library's model.

    A folder that holds only the paper's method needs no `--method`.
    """
    if folder is None:
        return ModelChoice(method=method) if method == "paper" else active_model(library)
    from genredesk.models.storage import medium_file

    held = [
        one for one in ("best", "paper") if any(folder.glob(medium_file(folder, one, "*").name))
    ]
    return ModelChoice(folder, method or next(iter(held), "best"))
