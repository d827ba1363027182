"""Trains every model of a method that the examples can teach."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from genredesk.errors import GenreDeskError
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example, source_splits, splits
from genredesk.models.media import MEDIA, not_superseded
from genredesk.models.medium_model import MediumModel
from genredesk.models.reference_set import ReferenceSet
from genredesk.models.storage import medium_file, nest, save_state
from genredesk.taxonomy.tree import Taxonomy
from genredesk.training.evaluate import Outcome, cross_validate

_INNER_SOURCE_FOLDS = 8


def train(
    examples: Sequence[Example], method: str, folder: Path, taxonomy: Taxonomy
) -> Iterator[tuple[Path, int]]:
    """Gives each model file once it is written, and the number of pieces that taught it."""
    for name, seen in _by_medium(examples, method).items():
        model = new_model(method, name)
        model.fit(seen, taxonomy)
        yield save_model(model, name, seen, folder), sum(not example.derived for example in seen)


def save_model(model: MediumModel, medium: str, examples: Sequence[Example], folder: Path) -> Path:
    """Writes a model that was just fitted to `examples`."""
    state, method = model.state(), "paper"
    if isinstance(model, Ensemble):
        reference_set = ReferenceSet.fit(medium, model.classes, examples, model.held_out)
        state, method = state | nest({"landmarks": reference_set.state()}), "best"
    folder.mkdir(parents=True, exist_ok=True)
    path = medium_file(folder, method, medium)
    save_state(state, path, MEDIA[medium].feature_groups)
    return path


def cross_validated(
    examples: Sequence[Example], method: str, folds: int, taxonomy: Taxonomy, *, by_source: bool
) -> list[Outcome]:
    """Each medium is scored on its own, by its best model."""
    taught = _by_medium(examples, method)
    outcomes = []
    for name in not_superseded(list(taught)):
        corpora = {example.corpus for example in taught[name]}
        medium = [
            example
            for example in examples
            if _offers(example, name) or (not example.features and example.corpus in corpora)
        ]
        if by_source and len({example.source for example in taught[name]}) < folds:
            raise GenreDeskError(f"There are too few sources to make {folds} folds")
        if len({example.group for example in taught[name]}) < max(folds, 4):
            raise GenreDeskError(f"There are too few groups to make {folds} folds")
        made = (source_splits if by_source else splits)(medium, folds)
        outcomes += cross_validate(partial(_quick_model, method, name), medium, made, taxonomy)
    return outcomes


def new_model(method: str, name: str) -> MediumModel:
    model = MEDIA[name].new_model(method)
    assert model
    return model


def _quick_model(method: str, name: str) -> MediumModel:
    """For one fold of an evaluation: it calibrates on a few folds of sources, not on each."""
    model = new_model(method, name)
    if isinstance(model, Ensemble):
        model.source_folds = min(model.source_folds, _INNER_SOURCE_FOLDS)
    return model


def _offers(example: Example, name: str) -> bool:
    """A score's words teach the score model. The lyrics model has a corpus of its own."""
    is_score = MEDIA["score"].requires in example.features
    return MEDIA[name].requires in example.features and is_score == (name == "score")


def _by_medium(examples: Sequence[Example], method: str) -> dict[str, list[Example]]:
    taught = {}
    for name in MEDIA:
        if offered := [e for e in examples if _offers(e, name)]:
            model = MEDIA[name].new_model(method)
            if seen := [e for e in offered if model and model.accepts(e.features)]:
                taught[name] = seen
    if not taught:
        raise GenreDeskError("None of the pieces has enough music to learn from")
    return taught
