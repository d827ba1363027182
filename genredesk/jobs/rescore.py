"""Brings predictions up to date with the library's model, from stored features alone."""

from collections.abc import Callable

from genredesk.jobs.analysis import Rescore
from genredesk.jobs.pool import Lost, Pool
from genredesk.jobs.progress import Meter, OnProgress
from genredesk.library import predictions, suggestions
from genredesk.library.database import Library
from genredesk.models.active import active_model

STAGE = "Rescoring"
CHUNK = 500
WORTH_WORKERS = 3000


def rescore(
    library: Library,
    checkpoint: Callable[[], object] = lambda: None,
    on_progress: OnProgress | None = None,
    *,
    jobs: int | None = None,
    nice: bool = False,
) -> int:
    """Counts the pieces rescored. If it is cancelled or killed, the next one does the rest."""
    meter = Meter(on_progress)
    if not library.value("SELECT 1 FROM predictions LIMIT 1"):
        return 0
    work = Rescore(active_model(library.path))
    version = work.model.load().version
    ids = predictions.outdated(library, version)
    sent = done = 0
    fresh: list[tuple[int, str]] = []
    with Pool(jobs, nice=nice) as pool:
        while sent < len(ids) or pool.unfinished:
            checkpoint()
            if sent < len(ids) and pool.unfinished < 4 * CHUNK:
                pieces = predictions.packed_features(library, ids[sent : sent + CHUNK])
                sent += CHUNK
                if len(ids) >= WORTH_WORKERS:
                    pool.submit(work, pieces)
                else:
                    fresh += zip(
                        (id for id, _ in pieces), work(pieces, lambda _: None), strict=True
                    )
            results = pool.collect(0.1)
            fresh += [
                (one.item[0], one.result) for one in results if not isinstance(one.result, Lost)
            ]
            if len(fresh) >= CHUNK or not pool.unfinished:
                with library.transaction():
                    predictions.renew(library, version, fresh)
                    suggestions.show(library, [id for id, _ in fresh])
                library.give_way()
                done += len(fresh)
                fresh = []
                meter.report(STAGE, done, len(ids))
    suggestions.settle(library, checkpoint)
    return done
