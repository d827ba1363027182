import subprocess
import sys

import pytest

from genredesk.errors import GenreDeskError
from genredesk.workers import pool as pools
from genredesk.workers.pool import Pool
from tests.workers.works import shout


def drain(pool):
    results = []
    while pool.unfinished:
        results += [(done.item, done.result) for done in pool.collect(0.05)]
    return results


@pytest.mark.parametrize(
    ("bad", "cause"), [("crash", "crashed"), ("hang", "no progress"), ("poison", "ValueError")]
)
def test_a_lost_worker_costs_one_item(bad, cause, monkeypatch, capfd):
    good = [f"item {number}" for number in range(20)]
    hangs = pools._Worker.hangs

    def hangs_sooner(worker, waited):
        """Time flies only on the item that hangs: on a busy machine any other may be slow too."""
        index = worker.last_heartbeat[1]
        is_on_it = index != pools.WHOLE_BATCH and worker.batch[index] == "hang"
        return hangs(worker, waited + 20 * is_on_it)

    monkeypatch.setattr(pools._Worker, "hangs", hangs_sooner)
    with Pool(1) as pool:
        pool.submit(shout, [*good[:3], bad, *good[3:]])
        results = drain(pool)
    assert len(results) == 21
    by_item = dict(results)
    assert cause in by_item.pop(bad).cause
    assert by_item == {item: item.upper() for item in good}
    assert "Traceback" not in capfd.readouterr().err


def test_an_urgent_item_jumps_the_queue():
    with Pool(1) as pool:
        pool.submit(shout, ["early"] * 1000)
        pool.collect(0)
        pool.submit(shout, ["urgent"], priority=1)
        assert drain(pool).index(("urgent", "URGENT")) < 20


def test_what_a_slow_item_kept_waiting_is_handed_back():
    with Pool(1) as pool:
        pool.submit(shout, ["slow", "a", "b"])
        assert drain(pool) == [("slow", "SLOW"), ("a", "A"), ("b", "B")]


def test_an_error_of_the_whole_job_reaches_the_caller():
    with Pool(1) as pool, pytest.raises(GenreDeskError, match="no model"):
        pool.submit(shout, ["refuse"])
        drain(pool)


def test_workers_die_with_their_parent():
    script = """
from genredesk.workers.pool import Pool
from tests.workers.works import shout
pool = Pool(1)
pool.submit(shout, ["one", "two", "hang"])
while not pool.collect(1): pass
print(flush=True), input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        parent.kill()
        # The worker shares the pipe, which therefore ends only when the worker does.
        assert parent.communicate(timeout=30)[0] == b""


def test_a_waiting_item_can_be_moved_to_the_front():
    with Pool(1) as pool:
        pool.submit(shout, ["a", "b", "c"])
        pool.promote(shout, lambda item: item == "c", 1)
        assert [item for item, _ in drain(pool)] == ["c", "a", "b"]
