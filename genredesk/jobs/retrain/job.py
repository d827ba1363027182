"""Learns a personal model from the library's decisions, and switches it on unless it is worse."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.features.sound.encoder_install import encoder_installed
from genredesk.jobs.rescore import rescore
from genredesk.jobs.retrain import model_store
from genredesk.jobs.retrain.fitting import FitResult, FitTask, PersonalSet
from genredesk.library.active_model import active_model
from genredesk.library.db.connection import Library
from genredesk.library.labels import tag_mapping, training_labels
from genredesk.library.predictions import embeddings, store, suggestions
from genredesk.models.active import BUNDLED, ModelChoice, numbered_model
from genredesk.models.personal import report
from genredesk.models.personal.model import MOST_EXAMPLES, About, Examples, PersonalModel
from genredesk.models.prediction import Embedding
from genredesk.models.reference_set import Embeddings
from genredesk.models.sampling import round_robin
from genredesk.taxonomy.tree import Taxonomy
from genredesk.workers.pool import Pool, WorkerFailure
from genredesk.workers.progress import OnProgress, ProgressReporter

STAGE = "Learning"
COUNTED_CHANGES = 4000  # in a larger library, the changed suggestions are estimated


class NothingToLearnError(GenreDeskError):
    pass


class SuggestionChanges(NamedTuple):
    """Among the undecided pieces. One is settled if it has a suggestion that can be a tag."""

    pieces: int  # whose suggestion differs under the new model
    among: int
    is_exact: bool
    settled_before: int
    settled_after: int


@dataclass
class Retrained:
    number: int
    previous: int  # the model that was in use, which is the report's "before"
    results: list[report.HeldOutResult]
    taxonomy: Taxonomy
    from_tags: int  # examples that are trusted tags
    unanalysed: int  # labelled pieces that have no features to learn from
    spare: int  # labelled pieces past MOST_EXAMPLES
    resembles: dict[str, str]  # own genres whose examples are mostly predicted as a bundled one
    changes: SuggestionChanges
    is_on: bool = False

    @property
    def overall(self) -> report.Tally:
        return report.tally(self.results)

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
    previous = model_store.made_current(library)
    in_use = ModelChoice() if previous.problem else active_model(library.path)
    # This makes the embeddings anew, if a release has changed the bundled model.
    rescore(library, checkpoint, on_progress, nice=nice, model=in_use)
    tag_mapping.refresh(library)
    bundled, state, labels = in_use.load(), library.genre_state, training_labels.labels(library)
    sets, analysed = _personal_sets(library, labels, bundled.base_version)
    ProgressReporter(on_progress).report(STAGE, 0, 0)
    fitted = _fit(FitTask(in_use, state), sets, checkpoint, nice)
    checkpoint()

    results = [result for one in fitted.values() for result in one.results]
    examples = [one.examples for one in sets]
    novel = dict.fromkeys(slug for one in fitted.values() for slug in one.layer.novel)
    about = About(
        time.time(),
        bundled.base_version,
        encoder_installed(),
        len(results),
        report.tally(results).after,
        model_store.named_genres(state, examples),
        [*map(state.all.name, novel)],
    )
    layers = {medium: one.layer for medium, one in fitted.items()}
    titles = {one.medium: one.titles for one in examples}
    number = model_store.keep(library, PersonalModel(about, examples, layers, titles))
    retrained = Retrained(
        number,
        BUNDLED if previous.problem else previous.number,
        results,
        state.all,
        from_tags=sum(not labels[result.id].is_decision for result in results),
        unanalysed=len(labels) - analysed,
        spare=analysed - len(results),
        resembles={own: old for one in fitted.values() for own, old in one.resembles.items()},
        changes=_changes(library, numbered_model(library.path, number)),
    )
    retrained.is_on = not retrained.is_worse if switch is None else switch
    if retrained.is_on:
        model_store.switch(library, number, checkpoint, on_progress, nice=nice)
    return retrained


def rebuild_if_outdated(
    library: Library, checkpoint: Callable[[], object], on_progress: OnProgress | None, nice: bool
) -> None:
    """After a release or the audio encoder has changed what the model in use was learned on.

    Where its own examples no longer do as well as the library's pieces, it is learned again.
    """
    in_use = model_store.made_current(library)
    about = in_use.about
    rescore(library, checkpoint, on_progress, nice=nice)
    is_weakened = (
        about
        and not (about.imported or in_use.problem)
        and (about.encoder != encoder_installed() or not model_store.has_features(library, in_use))
    )
    # Its decisions may be on a drive that is away; the next scan then tries again.
    if in_use.problem or (about and is_weakened and _has_as_many_examples(library, about)):
        with suppress(NothingToLearnError):
            retrain(library, checkpoint, on_progress, switch=True, nice=nice)


def _has_as_many_examples(library: Library, about: About) -> bool:
    """False where learning again would lose much of what the model has learned."""
    rows = store.embedded(library, training_labels.labels(library), about.bundled)
    return len(rows) >= 0.8 * about.examples


def _personal_sets(
    library: Library, labels: dict[int, training_labels.TrainingLabel], bundled: str
) -> tuple[list[PersonalSet], int]:
    """A set for each medium, and how many of the labelled pieces could have been in one."""
    if not labels:
        raise NothingToLearnError(
            "There is nothing to learn from yet: correct or confirm some pieces one by one,"
            " or trust some tags. Suggestions accepted in bulk do not teach"
        )
    media: dict[str, dict[int, bytes]] = defaultdict(dict)
    for id, medium, packed, _ in store.embedded(library, labels, bundled):
        media[medium][id] = packed
    if not media:
        raise NothingToLearnError(
            "None of the decided pieces has been analysed. Scan them, and retrain again"
        )
    sets = []
    for medium, embedded in media.items():
        ids = _thinned({id: labels[id] for id in embedded})
        described = training_labels.groups_and_titles(library, ids)
        stored = embeddings.signed_features(library, ids)
        examples = Examples(
            medium,
            [labels[id].genres for id in ids],
            [described[id][0] for id in ids],
            [described[id][1] for id in ids],
            [stored[id][0] for id in ids],
            [stored[id][1] for id in ids],
            Embeddings.unpack([embedded[id] for id in ids]),
            bundled,
        )
        sets.append(PersonalSet(ids, examples))
    return sets, sum(map(len, media.values()))


def _thinned(labels: dict[int, training_labels.TrainingLabel]) -> list[int]:
    """Past the limit, the commonest genres are thinned, and their tags before their decisions."""
    shuffled = np.random.default_rng(0).permutation(list(labels)).tolist()
    shuffled.sort(key=lambda id: not labels[id].is_decision)
    return sorted(round_robin({id: labels[id].genres for id in shuffled})[:MOST_EXAMPLES])


def _fit(
    task: FitTask, sets: list[PersonalSet], checkpoint: Callable[[], object], apart: bool
) -> dict[str, FitResult]:
    if not apart:
        fitted = task(sets, lambda _: None)
        return {one.examples.medium: result for one, result in zip(sets, fitted, strict=True)}
    results = {}
    with Pool(1, nice=True) as pool:
        pool.submit(task, sets)
        while pool.unfinished:
            checkpoint()
            for done in pool.collect(0.05):
                if isinstance(done.result, WorkerFailure):
                    raise GenreDeskError("Retraining stopped, and the model in use is as it was")
                results[done.item.examples.medium] = done.result
    return results


def _changes(library: Library, model: ModelChoice) -> SuggestionChanges:
    suggestions.refresh(library)
    undecided = embeddings.undecided(library)
    # Runs of neighbours, so that the tracks of an album are pooled with each other's news.
    runs = np.array_split(undecided, len(undecided) // 50 + 1)
    order = np.random.default_rng(0).permutation(len(runs))
    sample = np.concatenate([runs[place] for place in order])[:COUNTED_CHANGES]
    classifier, state = model.load(), library.genre_state
    rows = store.embedded(library, sample, classifier.base_version)
    predictions = classifier.predict_from_embeddings(
        [(Embedding("", medium, packed), {}) for _, medium, packed, _ in rows]
    )
    own = {
        row[0]: store.in_present_genres(prediction.by_node, {}, state)
        for row, prediction in zip(rows, predictions, strict=True)
    }
    before = embeddings.stored_suggestions(library, sample)
    after = before | suggestions.suggested_if(library, own)
    scale = len(undecided) / max(len(sample), 1)

    def settled(slugs: Iterable[str]) -> int:
        return round(scale * sum(not state.all.nodes[s].too_broad for s in slugs if s in state.all))

    changed = round(scale * sum(after[id] != before[id] for id in before))
    return SuggestionChanges(
        changed, len(undecided), scale <= 1, settled(before.values()), settled(after.values())
    )
