"""Brings predictions up to date with the library's model, from stored features alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from genredesk.library.active_model import SWITCHING_SETTING, active_model
from genredesk.library.db.connection import Library
from genredesk.library.db.values import Ids
from genredesk.library.predictions import store, suggestions
from genredesk.models.active import ACTIVE_SETTING, ModelChoice
from genredesk.models.prediction import Embedding
from genredesk.workers.pool import Pool, Work, WorkerFailure
from genredesk.workers.progress import OnProgress, ProgressReporter
from genredesk.workers.tasks import Rescore, RescoreEmbeddings

STAGE, WEIGHING = "Rescoring", "Weighing"
CHUNK = 500
WORTH_WORKERS = 3000


def rescore(
    library: Library,
    checkpoint: Callable[[], object] = lambda: None,
    on_progress: OnProgress | None = None,
    *,
    jobs: int | None = None,
    nice: bool = False,
    model: ModelChoice | None = None,
) -> int:
    """Counts the pieces rescored. If it is cancelled or killed, the next one does the rest."""
    reporter = ProgressReporter(on_progress)
    if not store.has_features(library):
        return 0
    model = model or active_model(library.path)
    version = model.load().version
    ids = store.outdated(library, version)
    sent = done = 0
    fresh: list[tuple[int, str, Embedding | None]] = []
    with Pool(jobs, nice=nice) as pool:
        while sent < len(ids) or pool.unfinished:
            checkpoint()
            if sent < len(ids) and pool.unfinished < 4 * CHUNK:
                for work, pieces in _works(library, model, ids[sent : sent + CHUNK]):
                    if len(ids) >= WORTH_WORKERS:
                        pool.submit(work, pieces)
                    else:
                        pairs = zip(pieces, work(pieces, lambda _: None), strict=True)
                        fresh += [(piece[0], *result) for piece, result in pairs]
                sent += CHUNK
            results = pool.collect(0.1)
            fresh += [
                (one.item[0], *one.result)
                for one in results
                if not isinstance(one.result, WorkerFailure)
            ]
            if len(fresh) >= CHUNK or not pool.unfinished:
                with library.transaction():
                    store.renew(library, version, fresh)
                    suggestions.mark_stale(library, [id for id, _, _ in fresh])
                library.give_way()
                done += len(fresh)
                fresh = []
                reporter.report(STAGE, done, len(ids))
    suggestions.refresh(library, checkpoint, partial(reporter.report, WEIGHING))
    return done


def begin_switch(library: Library, number: int) -> None:
    """Puts a model in use, and notes that the pieces have yet to be rescored with it."""
    with library.transaction():
        library.set_setting(ACTIVE_SETTING, number)
        library.set_setting(SWITCHING_SETTING, 1)


def finish_switch(
    library: Library,
    checkpoint: Callable[[], object] = lambda: None,
    on_progress: OnProgress | None = None,
    *,
    nice: bool = False,
) -> None:
    rescore(library, checkpoint, on_progress, nice=nice)
    library.set_setting(SWITCHING_SETTING, None)


def _works(library: Library, model: ModelChoice, ids: Ids) -> Iterator[tuple[Work, Sequence[Any]]]:
    """Only a new bundled model needs the features; a change of personal model does not."""
    if embedded := store.embedded(library, ids, model.load().base_version):
        yield RescoreEmbeddings(model), embedded
    if rest := set(ids).difference(piece[0] for piece in embedded):
        yield Rescore(model), store.packed_features(library, rest)
