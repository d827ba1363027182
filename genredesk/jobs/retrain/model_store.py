"""A library's models: listing, keeping, switching, exporting and importing them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.jobs.rescore import begin_switch, finish_switch, rescore
from genredesk.jobs.review_order import order_review
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.labels import genres
from genredesk.library.predictions import embeddings
from genredesk.models.active import (
    ACTIVE_SETTING,
    BUNDLED,
    MODEL_SUFFIX,
    ModelChoice,
    model_file,
    numbered_model,
)
from genredesk.models.personal import rebuilding, storage
from genredesk.models.personal.model import About, Examples, NamedGenre, PersonalModel
from genredesk.paths import display_path, replacing
from genredesk.taxonomy.genre_state import GenreState
from genredesk.workers.progress import Cancelled, OnProgress

# A library up to this size changes model in one transaction, which other edits wait for.
SWITCHED_AT_ONCE = 10_000


class ModelVersion(NamedTuple):
    number: int
    is_active: bool
    about: About | None = None  # None for the bundled model, and for a file that cannot be read
    problem: str = ""  # why it cannot be used

    @property
    def name(self) -> str:
        return "bundled" if self.number == BUNDLED else str(self.number)

    @property
    def own_genres(self) -> list[str]:
        return self.about.novel if self.about else []


def active_number(library: Library) -> int:
    return int(library.setting(ACTIVE_SETTING, BUNDLED))


def versions(library: Library) -> list[ModelVersion]:
    """The bundled model, then the library's own from the oldest on."""
    numbers = sorted({BUNDLED, active_number(library), *_numbers(library)})
    return [_version(library, number) for number in numbers]


def made_current(library: Library, number: int | None = None) -> ModelVersion:
    """A model, by default the one in use, once it has been rebuilt if it is another release's.

    If it has a problem, the bundled model answers in its stead.
    """
    found = _version(library, active_number(library) if number is None else number, thorough=True)
    if found.problem or not found.about or _is_current(found.about):
        return found
    file = model_file(library.path, found.number)
    try:
        model = _rebuilt(library, file, found.about, storage.read_examples(file))
        _write(file, storage.to_bytes(model))
    except GenreDeskError as error:
        return found._replace(problem=str(error))
    return found._replace(about=model.about)


def has_features(library: Library, version: ModelVersion) -> bool:
    return rebuilding.has_features(storage.read_examples(model_file(library.path, version.number)))


def named_genres(state: GenreState, examples: Sequence[Examples]) -> list[NamedGenre]:
    """What the examples are labelled with, as another library can recognise it."""
    return _named(state, (slug for one in examples for labels in one.labels for slug in labels))


def keep(library: Library, model: PersonalModel) -> int:
    """Saves a model under the next number, without switching it on."""
    content = storage.to_bytes(model)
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
    """Rescores every piece. Cancelled, it goes back; killed, `finish_switch` does the rest."""
    _require_usable(made_current(library, number))
    model = numbered_model(library.path, number)
    if embeddings.analysed_count(library) <= SWITCHED_AT_ONCE:
        checkpoint()
        with library.transaction():
            rescore(library, on_progress=on_progress, nice=nice, model=model)
            library.set_setting(ACTIVE_SETTING, number)
    else:
        before = library.setting(ACTIVE_SETTING, BUNDLED)
        try:
            begin_switch(library, number)
            rescore(library, checkpoint, on_progress, nice=nice)
        except (Cancelled, KeyboardInterrupt):
            begin_switch(library, before)
            finish_switch(library, on_progress=on_progress, nice=nice)
            raise
        finish_switch(library, nice=nice)  # whatever a scan has added meanwhile
    order_review(library)


def export(library: Library, number: int, file: Path) -> None:
    if number == BUNDLED:
        raise GenreDeskError("The bundled model comes with every GenreDesk, and is not exported")
    _require_usable(_version(library, number, thorough=True))
    if file.exists() and not file.name.endswith(MODEL_SUFFIX):
        try:
            storage.read_about(file)
        except GenreDeskError:
            raise GenreDeskError(f"{display_path(file)}: exists, and is not a model") from None
    _write(file, model_file(library.path, number).read_bytes())


def import_model(library: Library, file: Path) -> int:
    """Adds the model's genres to the library, and keeps it, fitted anew, under the next number."""
    about, examples = storage.read_about(file), storage.read_examples(file)
    with history.batch(library, "genre", "Add the genres of an imported model"):
        slugs = _adopted(library, about.genres)
        examples = [
            one._replace(labels=[tuple(slugs[slug] for slug in labels) for labels in one.labels])
            for one in examples
        ]
        about = replace(about, genres=[], imported=True)
        return keep(library, _rebuilt(library, file, about, examples))


def _version(library: Library, number: int, *, thorough: bool = False) -> ModelVersion:
    found = ModelVersion(number, number == active_number(library))
    if number == BUNDLED:
        return found
    if not (file := model_file(library.path, number)).is_file():
        return found._replace(problem="there is no such model")
    try:
        about = storage.read_about(file)
        if _is_current(about) and (thorough or found.is_active):
            storage.read_layers(file, ModelChoice().load().reference_set)
    except GenreDeskError as error:
        return found._replace(problem=str(error))
    return found._replace(about=about)


def _is_current(about: About) -> bool:
    return about.bundled == ModelChoice().load().version


def _rebuilt(library: Library, file: Path, about: About, examples: list[Examples]) -> PersonalModel:
    bundled, state = ModelChoice().load(), library.genre_state
    with storage.refusing_damage(file):
        layers, titles = rebuilding.rebuild(examples, bundled, state)
    if not layers:
        cause = "its examples were analysed by a release that this one cannot follow"
        raise GenreDeskError(f"{display_path(file)}: {cause}. Retrain it where it was made")
    novel = _named(state, (slug for layer in layers.values() for slug in layer.novel))
    named = {one.slug: one for one in (*about.genres, *named_genres(state, examples), *novel)}
    # A genre stays the model's own, though this release may have learned it too.
    names = [*dict.fromkeys([*about.novel, *(one.name for one in novel)])]
    about = replace(about, bundled=bundled.version, genres=[*named.values()], novel=names)
    return PersonalModel(about, examples, layers, titles)


def _named(state: GenreState, slugs: Iterable[str]) -> list[NamedGenre]:
    def parent(slug: str) -> str:
        return next((one for one in state.all.lineage(slug)[1:] if one in state.base), "")

    known = (slug for slug in dict.fromkeys(slugs) if slug in state.all)
    return [NamedGenre(slug, state.all.name(slug), parent(slug)) for slug in known]


def _adopted(library: Library, named: Sequence[NamedGenre]) -> dict[str, str]:
    """The library's slug for each: the bundled node, the genre of that name, or a new one."""
    state = library.genre_state
    found = {
        slug: slug if slug in state.base else genres.namesake(state.taggable, name)
        for slug, name, _ in named
    }
    parents = {
        name: state.all.name(above) if (above := state.current(parent)) in state.listed else None
        for slug, name, parent in named
        if not found[slug]
    }
    added = genres.add_all(library, parents)
    return {slug: found[slug] or added[name] for slug, name, _ in named}


def _numbers(library: Library) -> list[int]:
    files = model_file(library.path, BUNDLED).parent.glob(f"*{MODEL_SUFFIX}")
    return [int(file.stem) for file in files if re.fullmatch("[1-9][0-9]{0,8}", file.stem)]


def _require_usable(version: ModelVersion) -> None:
    if version.problem:
        raise GenreDeskError(f"Model {version.number} cannot be used: {version.problem}")


def _write(file: Path, content: bytes, *, make_folder: bool = False) -> None:
    try:
        if make_folder:
            file.parent.mkdir(exist_ok=True)
        with replacing(file) as draft:
            draft.write_bytes(content)
    except OSError as error:
        cause = f"cannot be written: {error.strerror}"
        raise GenreDeskError(f"{display_path(file)}: {cause}") from error
