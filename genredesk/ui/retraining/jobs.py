"""The jobs that change a library's model."""

from genredesk.library.database import Library
from genredesk.ui.desk import Desk, Job


class ModelJob(Job):
    """Only one runs at a time."""


def is_free(desk: Desk) -> bool:
    return not any(isinstance(job, ModelJob) for job in desk.jobs)


def switch_model(desk: Desk, number: int) -> None:
    from genredesk.jobs.retrain_words import model_name
    from genredesk.jobs.versions import switch

    job = ModelJob("Switching model")

    def work(library: Library) -> None:
        switch(library, number, job.control.checkpoint, job.report, nice=True)

    desk.start(job, work, lambda _: desk.said.emit(f"Now using {model_name(number)}"))
