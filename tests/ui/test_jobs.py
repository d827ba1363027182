import threading
import time

from genredesk.library.db import history
from genredesk.ui.session import Job
from genredesk.workers.progress import Progress


def test_a_job_shows_its_progress_and_can_be_paused_and_cancelled(stocked):
    job, finished = Job("Counting"), []

    def work(_):
        while True:
            job.report(Progress("Counting", 250, 1000, rate=50))
            job.control.checkpoint()
            time.sleep(0.005)

    stocked.window.session.start(job, work, finished.append)
    shown = stocked.window.strip.jobs[job]
    words = "Counting · 250 of 1,000 · 50 a second · 15 s left"
    stocked.wait_until(lambda: shown.words.text() == words)
    shown.pause.click()
    assert job.control.paused and shown.words.text() == "Paused · 250 of 1,000"
    shown.cancel.click()
    stocked.settle()
    assert not finished and not stocked.window.strip.jobs


def test_only_the_latest_read_reports(stocked):
    session, gate, answers = stocked.window.session, threading.Event(), []
    session.read(lambda _: gate.wait(), answers.append, latest="search")
    for number in range(3):
        session.read(lambda _, number=number: number, answers.append, latest="search")
    gate.set()
    stocked.settle()
    assert answers == [2]


def test_edits_still_waiting_when_the_window_closes_are_made(stocked):
    stocked.window.session.edit(lambda _: time.sleep(0.1))
    stocked.press("Ctrl+Return", settle=False)
    assert stocked.reopen().by_title("Your genre") == {"Epistle": "Bop"}


def test_a_job_sees_the_edits_made_before_it(stocked):
    seen = []
    stocked.window.session.edit(lambda _: time.sleep(0.1))
    stocked.press("Ctrl+Return", settle=False)
    stocked.window.session.start(Job("Looking"), history.batches, seen.extend)
    stocked.settle()
    assert [batch.kind for batch in seen] == ["confirm"]
