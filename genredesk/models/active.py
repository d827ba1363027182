"""Which model answers for a library, in a form that can be sent to a worker."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from genredesk.paths import RESOURCES

if TYPE_CHECKING:
    from genredesk.models.classifier import Classifier

BUNDLED_MODELS = RESOURCES / "models"


@dataclass(frozen=True)
class ModelChoice:
    folder: Path = BUNDLED_MODELS
    method: str = "best"

    def load(self) -> "Classifier":
        return _load(self)


@lru_cache(maxsize=2)
def _load(choice: ModelChoice) -> "Classifier":
    from genredesk.models.classifier import Classifier

    return Classifier(choice.folder, choice.method)


def active_model(library: Path) -> ModelChoice:
    """The model that this library has switched on. The library need not exist."""
    return ModelChoice()


def choose_model(library: Path, folder: Path | None, method: str | None) -> ModelChoice:
    """What a command's `--model` and `--method` ask for; without them, the library's model.

    A folder that holds only the paper's method needs no `--method`.
    """
    if folder is None:
        return ModelChoice(method=method) if method == "paper" else active_model(library)
    from genredesk.models.files import judge_file

    held = [one for one in ("best", "paper") if any(folder.glob(judge_file(folder, one, "*").name))]
    return ModelChoice(folder, method or next(iter(held), "best"))
