"""A library's models: listing, keeping, switching, exporting and importing them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.jobs.rescore import rescore
from genredesk.jobs.review_order import order_review
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.labels import genres
from genredesk.models.active import (
    ACTIVE_SETTING,
    BUNDLED,
    MODEL_SUFFIX,
    ModelChoice,
    model_file,
    numbered_model,
)
from genredesk.models.personal.storage import About, PersonalModel, read_about, read_model
from genredesk.paths import display_path
from genredesk.taxonomy.tree import Node, bundled_taxonomy
from genredesk.workers.progress import Cancelled, OnProgress

# A library up to this size changes model in one transaction, which other edits wait for.
SWITCHED_AT_ONCE = 10_000


class Version(NamedTuple):
    number: int
    is_active: bool
    about: About | None = None  # None for the bundled model, and for a file that cannot be read
    problem: str = ""  # why it cannot be used

    @property
    def name(self) -> str:
        return "bundled" if self.number == BUNDLED else str(self.number)

    @property
    def own_genres(self) -> list[str]:
        listed = self.about.genres if self.about else []
        return [genre.name for genre in listed if genre.slug not in bundled_taxonomy()]


def active_number(library: Library) -> int:
    return int(library.setting(ACTIVE_SETTING, BUNDLED))


def versions(library: Library) -> list[Version]:
    """The bundled model, then the library's own from the oldest on."""
    numbers = sorted({BUNDLED, active_number(library), *_numbers(library)})
    return [_version(library, number) for number in numbers]


def in_use(library: Library) -> Version:
    """If it has a problem, the bundled model answers in its stead."""
    return _version(library, active_number(library))


def _version(library: Library, number: int, *, thorough: bool = False) -> Version:
    found = Version(number, number == active_number(library))
    if number == BUNDLED:
        return found
    if not (file := model_file(library.path, number)).is_file():
        return found._replace(problem="there is no such model")
    try:
        about = read_about(file)
        problem = _staleness(about)
        if not problem and (thorough or found.is_active):
            read_model(file, ModelChoice().load().reference_set)
    except GenreDeskError as error:
        return found._replace(problem=str(error))
    return found._replace(about=about, problem=problem)


def keep(library: Library, model: PersonalModel) -> int:
    """Saves a model under the next number, without switching it on."""
    content = model.to_bytes()
    with library.transaction():  # so that no other process takes the same number
        number = max([active_number(library), *_numbers(library)]) + 1
        _write(model_file(library.path, number), content, make_folder=True)
    return number


def switch(
    library: Library,
    number: int,
    checkpoint: Callable[[], object] = lambda: None,
    on_progress: OnProgress | None = None,
    *,
    nice: bool = False,
) -> None:
    """The model comes into use only once every piece has been rescored with it."""
    _usable(library, number)
    model = numbered_model(library.path, number)
    if library.value("SELECT count(*) FROM predictions") <= SWITCHED_AT_ONCE:
        checkpoint()
        with library.transaction():
            rescore(library, on_progress=on_progress, nice=nice, model=model)
            library.set_setting(ACTIVE_SETTING, number)
    else:
        try:
            rescore(library, checkpoint, on_progress, nice=nice, model=model)
        except (Cancelled, KeyboardInterrupt):
            rescore(library, on_progress=on_progress, nice=nice)
            raise
        library.set_setting(ACTIVE_SETTING, number)
        rescore(library, nice=nice)  # whatever a scan has added meanwhile
    order_review(library)


def export(library: Library, number: int, file: Path) -> None:
    if number == BUNDLED:
        raise GenreDeskError("The bundled model comes with every GenreDesk, and is not exported")
    _usable(library, number)
    if file.exists() and not file.name.endswith(MODEL_SUFFIX):
        try:
            read_about(file)
        except GenreDeskError:
            raise GenreDeskError(f"{display_path(file)}: exists, and is not a model") from None
    _write(file, model_file(library.path, number).read_bytes())


def import_model(library: Library, file: Path) -> int:
    """Keeps a copy under the next number, and adds its genres to the library."""
    if problem := _staleness(read_about(file)):
        raise GenreDeskError(f"{display_path(file)}: {problem}. Retrain it where it was made")
    model = read_model(file, ModelChoice().load().reference_set)
    own = [genre for genre in model.about.genres if genre.slug not in bundled_taxonomy()]
    with history.batch(library, "genre", "Add the genres of an imported model"):
        slugs = {genre.slug: _adopt(library, genre) for genre in own}
        for layer in model.layers.values():
            layer.answers = [slugs.get(answer, answer) for answer in layer.answers]
        here = library.taxonomy.genres
        adopted = [here[slug] for slug in slugs.values() if slug in here]
        about = replace(model.about, genres=adopted, imported=True)
        return keep(library, replace(model, about=about))


def _adopt(library: Library, genre: Node) -> str:
    """The library's genre of the same name, which is added if there is none."""
    return genres.namesake(library.taxonomy, genre.name) or genres.add(
        library, genre.name, genre.parent
    )


def _numbers(library: Library) -> list[int]:
    files = model_file(library.path, BUNDLED).parent.glob(f"*{MODEL_SUFFIX}")
    return [int(file.stem) for file in files if re.fullmatch("[1-9][0-9]{0,8}", file.stem)]


def _staleness(about: About) -> str:
    is_current = about.bundled == ModelChoice().load().version
    return "" if is_current else "it builds on the bundled model of another release"


def _usable(library: Library, number: int) -> None:
    if problem := _version(library, number, thorough=True).problem:
        raise GenreDeskError(f"Model {number} cannot be used: {problem}")


def _write(file: Path, content: bytes, *, make_folder: bool = False) -> None:
    """The file is there whole, or not at all."""
    draft = file.with_name(f".{os.getpid()}.draft")
    try:
        if make_folder:
            file.parent.mkdir(exist_ok=True)
        with draft.open("wb") as opened:
            opened.write(content)
            opened.flush()
            os.fsync(opened.fileno())
        draft.replace(file)
    except OSError as error:
        raise GenreDeskError(
            f"{display_path(file)}: cannot be written: {error.strerror}"
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
