"""Learns a personal model from the library's decisions, and switches it on unless it is worse."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.features.sound.encoder_install import encoder_installed
from genredesk.jobs.rescore import rescore
from genredesk.jobs.retrain import model_store
from genredesk.jobs.retrain.fitting import Lesson, Taught, Teaching
from genredesk.library.db.connection import Library
from genredesk.library.labels import tag_mapping, training_labels
from genredesk.library.predictions import store, suggestions
from genredesk.models.active import BUNDLED, ModelChoice, active_model, numbered_model
from genredesk.models.personal import report
from genredesk.models.personal.learning import Labelled
from genredesk.models.personal.storage import About, PersonalModel
from genredesk.models.prediction import Embedding
from genredesk.models.reference_set import Embeddings
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy
from genredesk.workers.pool import Pool, WorkerFailure
from genredesk.workers.progress import OnProgress, ProgressReporter

STAGE = "Learning"
MOST_EXAMPLES = 4000  # of one medium; the time to learn grows with the cube of this
COUNTED_CHANGES = 4000  # in a larger library, the changed suggestions are estimated


class NothingToLearnError(GenreDeskError):
    pass


class Changes(NamedTuple):
    pieces: int  # undecided ones whose suggestion differs under the new model
    among: int
    is_exact: bool


@dataclass
class Retrained:
    number: int
    previous: int  # the model that was in use, which is the report's "before"
    trials: list[report.HeldOutResult]
    taxonomy: Taxonomy
    from_tags: int  # examples that are trusted tags
    unheard: int  # labelled pieces that have no features to learn from
    spare: int  # labelled pieces past MOST_EXAMPLES
    renamed: dict[str, str]  # own genres, and the bundled ones whose place they take
    forgotten: float
    changes: Changes
    is_on: bool = False

    @property
    def overall(self) -> report.Tally:
        return report.tally(self.trials)

    @property
    def is_worse(self) -> bool:
        return self.overall.after < self.overall.before


def retrain(
    library: Library,
    checkpoint: Callable[[], object] = lambda: None,
    on_progress: OnProgress | None = None,
    *,
    switch: bool | None = None,
    nice: bool = False,
) -> Retrained:
    """`switch` overrules the measurement. With `nice`, it learns in a process of low priority."""
    previous = model_store.in_use(library)
    in_use = ModelChoice() if previous.problem else active_model(library.path)
    # This draws the portraits anew, if a release has changed the bundled model.
    rescore(library, checkpoint, on_progress, nice=nice, model=in_use)
    tag_mapping.refresh(library)
    bundled, state, labels = in_use.load(), library.genre_state, training_labels.labels(library)
    chosen, heard = _lessons(library, labels, bundled.base_version)
    ProgressReporter(on_progress).report(STAGE, 0, 0)
    taught = _teach(Teaching(in_use, state), chosen, checkpoint, nice)
    checkpoint()

    trials = [trial for one in taught.values() for trial in one.trials]
    layers = {medium: one.layer for medium, one in taught.items()}
    answers = {answer for layer in layers.values() for answer in layer.answers}
    usual = bundled_taxonomy().genres
    about = About(
        time.time(),
        bundled.base_version,
        encoder_installed(),
        len(trials),
        report.tally(trials).after,
        [g for slug, g in state.all.genres.items() if slug in answers and g != usual.get(slug)],
    )
    titles = {lesson.medium: lesson.titles for lesson in chosen}
    number = model_store.keep(library, PersonalModel(about, layers, titles))
    retrained = Retrained(
        number,
        BUNDLED if previous.problem else previous.number,
        trials,
        state.all,
        from_tags=sum(not labels[trial.id].is_decision for trial in trials),
        unheard=len(labels) - heard,
        spare=heard - len(trials),
        renamed={own: old for layer in layers.values() for own, old in layer.forebears.items()},
        forgotten=max(one.forgotten for one in taught.values()),
        changes=_changes(library, numbered_model(library.path, number)),
    )
    retrained.is_on = not retrained.is_worse if switch is None else switch
    if retrained.is_on:
        model_store.switch(library, number, checkpoint, on_progress, nice=nice)
    return retrained


def rebuild_if_outdated(
    library: Library, checkpoint: Callable[[], object], on_progress: OnProgress | None, nice: bool
) -> None:
    """After a release or the audio encoder has changed what the model in use was learned on."""
    in_use = model_store.in_use(library)
    about = in_use.about
    if in_use.problem or (about and not about.imported and about.encoder != encoder_installed()):
        # Its decisions may be on a drive that is away; the next scan then tries again.
        with suppress(NothingToLearnError):
            # It takes the place of a model that was on, and that can no longer be measured.
            retrain(library, checkpoint, on_progress, switch=True, nice=nice)


def _lessons(
    library: Library, labels: dict[int, training_labels.Label], bundled: str
) -> tuple[list[Lesson], int]:
    """A lesson for each medium, and how many of the labelled pieces could have been in one."""
    if not labels:
        raise NothingToLearnError(
            "There is nothing to learn from yet: correct or confirm some pieces one by one,"
            " or trust some tags. Suggestions accepted in bulk do not teach"
        )
    media: dict[str, dict[int, bytes]] = defaultdict(dict)
    for id, medium, packed, _ in store.portrayed(library, labels, bundled):
        media[medium][id] = packed
    if not media:
        raise NothingToLearnError(
            "None of the decided pieces has been analysed. Scan them, and retrain again"
        )
    found = []
    for medium, embeddings in media.items():
        ids = _most_telling({id: labels[id] for id in embeddings})
        described = training_labels.groups_and_titles(library, ids)
        groups, titles = zip(*(described[id] for id in ids), strict=True)
        labelled = Labelled(
            Embeddings.unpack([embeddings[id] for id in ids]),
            [labels[id].genres for id in ids],
            groups,
        )
        found.append(Lesson(medium, ids, list(titles), labelled))
    return found, sum(map(len, media.values()))


def _most_telling(labels: dict[int, training_labels.Label]) -> list[int]:
    """Past the limit, the commonest genres are thinned, and their tags before their decisions."""
    shuffled = np.random.default_rng(0).permutation(list(labels)).tolist()
    seen: Counter[str] = Counter()
    turns = {}
    for id in sorted(shuffled, key=lambda id: not labels[id].is_decision):
        turns[id] = min(seen[genre] for genre in labels[id].genres)
        seen.update(labels[id].genres)
    return sorted(sorted(turns, key=turns.__getitem__)[:MOST_EXAMPLES])


def _teach(
    teaching: Teaching, chosen: list[Lesson], checkpoint: Callable[[], object], apart: bool
) -> dict[str, Taught]:
    if not apart:
        taught = teaching(chosen, lambda _: None)
        return {lesson.medium: one for lesson, one in zip(chosen, taught, strict=True)}
    results = {}
    with Pool(1, nice=True) as pool:
        pool.submit(teaching, chosen)
        while pool.unfinished:
            checkpoint()
            for done in pool.collect(0.05):
                if isinstance(done.result, WorkerFailure):
                    raise GenreDeskError("Retraining stopped, and the model in use is as it was")
                results[done.item.medium] = done.result
    return results


def _changes(library: Library, model: ModelChoice) -> Changes:
    suggestions.settle(library)
    undecided = library.ids(
        "SELECT id FROM portraits JOIN decisions USING (id) WHERE +genres = ''"
        " AND id NOT IN (SELECT id FROM pieces WHERE removed)"
    )
    sample = np.random.default_rng(0).permutation(undecided)[:COUNTED_CHANGES]
    classifier, state = model.load(), library.genre_state
    rows = store.portrayed(library, sample, classifier.base_version)
    recalled = classifier.predict_from_embeddings(
        [(Embedding("", medium, packed), {}) for _, medium, packed, _ in rows]
    )
    own = {
        row[0]: store.in_present_genres(prediction.by_node, {}, state)
        for row, prediction in zip(rows, recalled, strict=True)
    }
    changed = suggestions.count_changes(library, own) * len(undecided) / max(len(sample), 1)
    return Changes(round(changed), len(undecided), len(sample) == len(undecided))
