from hypothesis import given
from hypothesis import strategies as st

from genredesk.jobs.scan import reorder
from genredesk.jobs.scan.reorder import ReorderBuffer

PATHS = [b"%d" % number for number in range(8)]


def expecting(paths):
    buffer = ReorderBuffer()
    buffer.expect(paths, 0)
    assert buffer.take() == []
    return buffer


@given(st.permutations(PATHS))
def test_results_come_in_the_order_of_their_files(finished):
    buffer, taken = expecting(PATHS), []
    for path in finished:
        buffer.put(path, path)
        taken += buffer.take()
    assert taken == PATHS and not buffer.awaited


def test_an_urgent_file_waits_for_no_other():
    buffer = expecting(PATHS)
    buffer.expect([b"dropped"], 1)
    buffer.put(b"dropped", "read")
    buffer.put(b"never expected", "heard")
    assert buffer.take() == ["read", "heard"]


def test_a_slow_file_holds_up_the_others_only_for_a_while(monkeypatch):
    buffer = expecting(PATHS[:2])
    buffer.put(PATHS[1], "quick")
    monkeypatch.setattr(reorder, "PATIENCE_SECONDS", -1)
    assert buffer.take() == ["quick"]
    buffer.put(PATHS[0], "slow")
    assert buffer.take() == ["slow"]


def test_a_scan_that_stops_loses_nothing():
    buffer = expecting(PATHS)
    buffer.put(PATHS[3], "early")
    assert buffer.take(everything=True) == ["early"]
