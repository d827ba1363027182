"""Predicts for files and folders, and stores nothing."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from genredesk.errors import GenreDeskError
from genredesk.jobs.scan.walk import Walk, meant_by
from genredesk.models.active import ModelChoice
from genredesk.workers.extraction import Source
from genredesk.workers.pool import LONGEST_BATCH_SECONDS, Pool, WorkerFailure, fault
from genredesk.workers.progress import OnProgress, ProgressReporter
from genredesk.workers.tasks import Answer, Classify


def classify(
    paths: Sequence[Path],
    model: ModelChoice,
    *,
    jobs: int | None = None,
    explain: bool = False,
    on_progress: OnProgress | None = None,
) -> Iterator[Answer]:
    """Answers come in the order of the paths, and of the names within a folder."""
    work = Classify(model, explain)
    sources: list[Source] = []
    for found in _sources(paths):
        if isinstance(found, Source):
            sources.append(found)
        else:
            yield found
    if len(sources) <= 1:  # a worker would take longer to start, and has no other file to protect
        yield from _in_this_process(work, sources)
        return
    reporter = ProgressReporter(on_progress)
    finished: dict[Source, list[Answer]] = {}
    position = 0
    # Nothing urgent can come, and the model is quicker on many pieces at once.
    with Pool(jobs, batch_seconds=LONGEST_BATCH_SECONDS) as pool:
        pool.submit(work, sources)
        while position < len(sources):
            for _, _, source, result in pool.collect(0.2):
                is_lost = isinstance(result, WorkerFailure)
                finished[source] = (
                    [Answer(source.path, None, error=result.cause)] if is_lost else result
                )
            while position < len(sources) and sources[position] in finished:
                yield from finished.pop(sources[position])
                position += 1
            reporter.report("Classifying", len(sources) - pool.unfinished, len(sources))


def _in_this_process(work: Classify, sources: Sequence[Source]) -> list[Answer]:
    try:
        return [answer for file in work(sources, lambda _: None) for answer in file]
    except GenreDeskError:
        raise
    except Exception as error:
        return [Answer(source.path, None, error=fault(error)) for source in sources]


def _sources(paths: Sequence[Path]) -> Iterator[Source | Answer]:
    walk = Walk()
    for path in map(os.fsencode, dict.fromkeys(paths)):
        if not os.path.isdir(path):  # noqa: PTH112
            yield from (Source(one, named=True) for one in meant_by(path))
            continue
        for folder in walk.folders(path):
            if folder.error:
                yield Answer(folder.path, None, error=folder.error)
            yield from (Source(folder.path + name) for name in folder.candidates)
