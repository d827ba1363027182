"""The jobs that change a library's model."""

from genredesk.library.db.connection import Library
from genredesk.ui.session import Job, LibrarySession


class ModelJob(Job):
    """Only one runs at a time."""


def is_free(session: LibrarySession) -> bool:
    return not any(isinstance(job, ModelJob) for job in session.jobs)


def switch_model(session: LibrarySession, number: int) -> None:
    from genredesk.jobs.retrain.model_store import switch
    from genredesk.jobs.retrain.summary import model_name

    job = ModelJob("Switching model")

    def work(library: Library) -> None:
        switch(library, number, job.control.checkpoint, job.report, nice=True)

    session.start(
        job, work, lambda _: session.status_message.emit(f"Now using {model_name(number)}")
    )
