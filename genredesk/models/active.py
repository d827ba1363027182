"""Which model answers for a library, in a form that can be sent to a worker."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from genredesk.paths import RESOURCES

if TYPE_CHECKING:
    from genredesk.models.classifier import Classifier

BUNDLED_MODELS = RESOURCES / "models"
ACTIVE_SETTING = "model"  # in the library, the number of the model in use
BUNDLED = 0  # the bundled model's number; a library's own count from 1
MODEL_SUFFIX = ".gdmodel"


@dataclass(frozen=True)
class ModelChoice:
    folder: Path = BUNDLED_MODELS
    method: str = "best"
    personal: Path | None = None  # a layer over the models in `folder`

    def load(self) -> "Classifier":
        # A personal model's file is replaced when it is rebuilt for another release.
        file = self.personal
        return _load(self, file.stat().st_mtime_ns if file and file.is_file() else 0)


@lru_cache(maxsize=3)
def _load(choice: ModelChoice, _modified: int) -> "Classifier":
    if choice.personal:
        from genredesk.models.personal.classifier import load_personal

        return load_personal(choice.folder, choice.personal)
    from genredesk.models.classifier import Classifier

    return Classifier(choice.folder, choice.method)


def model_file(library: Path, number: int) -> Path:
    """A library's models are in a folder beside it."""
    library = library.resolve()
    return library.with_name(f"{library.name}.models") / f"{number}{MODEL_SUFFIX}"


def numbered_model(library: Path, number: int) -> ModelChoice:
    return ModelChoice(personal=None if number == BUNDLED else model_file(library, number))
