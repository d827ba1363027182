"""Trains every judge of a method that the examples can teach."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from genredesk.errors import GenreDeskError
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example, splits
from genredesk.models.media import MEDIA, not_superseded
from genredesk.models.medium_model import MediumModel
from genredesk.models.reference_set import ReferenceSet
from genredesk.models.storage import medium_file, nest, save_state
from genredesk.training.evaluate import Outcome, cross_validate

# The members' matrices grow with the square of this: about 13 GB at the limit.
MOST_EXAMPLES = 30_000


def train(examples: Sequence[Example], method: str, folder: Path) -> Iterator[tuple[Path, int]]:
    """Gives each model file once it is written, and the number of pieces that taught it."""
    for name, seen in _lessons(examples, method).items():
        judge = new_model(method, name)
        judge.fit(seen)
        state = judge.state()
        if isinstance(judge, Ensemble):
            landmarks = ReferenceSet.fit(name, judge.classes, seen, judge.held_out)
            state = state | nest({"landmarks": landmarks.state()})
        folder.mkdir(parents=True, exist_ok=True)
        save_state(state, medium_file(folder, method, name))
        yield medium_file(folder, method, name), sum(not example.derived for example in seen)


def cross_validated(examples: Sequence[Example], method: str, folds: int) -> list[Outcome]:
    """Each medium is judged on its own, by its best judge."""
    lessons = _lessons(examples, method)
    names = not_superseded(list(lessons))
    outcomes = []
    for name in names:
        corpora = {example.corpus for example in lessons[name]}
        medium = [
            example
            for example in examples
            if MEDIA[name].requires in example.features
            or (not example.features and example.corpus in corpora)
        ]
        if len({example.group for example in lessons[name]}) < max(folds, 3):
            raise GenreDeskError(f"There are too few groups to make {folds} folds")
        outcomes += cross_validate(partial(new_model, method, name), medium, splits(medium, folds))
    return outcomes


def new_model(method: str, name: str) -> MediumModel:
    model = MEDIA[name].new_model(method)
    assert model
    return model


def _lessons(examples: Sequence[Example], method: str) -> dict[str, list[Example]]:
    lessons = {}
    for name in MEDIA:
        if offered := [e for e in examples if MEDIA[name].requires in e.features]:
            model = MEDIA[name].new_model(method)
            if seen := [e for e in offered if model and model.accepts(e.features)]:
                lessons[name] = seen
    if not lessons:
        raise GenreDeskError("None of the pieces has enough music to learn from")
    if (most := max(map(len, lessons.values()))) > MOST_EXAMPLES:
        raise GenreDeskError(
            f"These pieces make {most:,} examples of one medium; the limit is {MOST_EXAMPLES:,}"
        )
    return lessons
