import ctypes
import errno
import os
import shutil
import stat
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from genredesk.jobs.write import job as write
from genredesk.jobs.write.modes import Options, Status, WriteMode
from genredesk.library.catalogue import availability
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Origin
from genredesk.library.opening import open_library
from genredesk.library.predictions.related import gather
from genredesk.library.search import browse
from genredesk.library.undo import redo, undo
from genredesk.library.writes import journal
from genredesk.workers.progress import Cancelled, Control
from tests.library import stock
from tests.tagged import encoded, genres_in, id3_frame, id3_tag, id3v1, recording, retag

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


def decided(library, path, genres=("bop",), origin=Origin.SET, tag=None, **fields):
    if not path.exists():
        recording(path, tag)
    [id] = stock.put(library, path, stock.piece(path.name, file_genres=tag or [], **fields))
    decisions.decide(library, [id], genres, origin=origin)
    return id


def planned(library, mode=WriteMode.FILL, **options):
    return write.plan(library, browse.find(library), Options(mode, **options))


def run(library, mode=WriteMode.FILL, **options):
    return write.write(library, planned(library, mode, **options))


def unwritten(library):
    return stock.titles(library, "list:unwritten")


@pytest.mark.parametrize(
    ("mode", "old", "status", "new"),
    [
        (WriteMode.FILL, [], Status.WRITE, ["Bop", "Hip-hop"]),
        (WriteMode.FILL, ["Unknown"], Status.WRITE, ["Bop", "Hip-hop"]),
        (WriteMode.FILL, ["My Picks"], Status.KEPT, ["My Picks"]),
        (WriteMode.ADD, ["my PICKS", "Hip Hop"], Status.WRITE, ["my PICKS", "Hip Hop", "Bop"]),
        (WriteMode.ADD, ["Rap", "bebop"], Status.SAME, ["Rap", "bebop"]),
        (WriteMode.REPLACE, ["Rap", "bebop"], Status.WRITE, ["Bop", "Hip-hop"]),
        (WriteMode.REPLACE, ["Bop", "Hip-hop"], Status.SAME, ["Bop", "Hip-hop"]),
    ],
)
def test_modes_do_what_their_preview_says(library, music, mode, old, status, new):
    id = decided(library, path := music / "a.flac", ["bop", "hiphop"], tag=old)
    inode = path.stat().st_ino
    plan = planned(library, mode)
    assert [(e.status, e.old, e.new) for e in plan.entries] == [(status, old, new)]
    assert genres_in(path) == old
    write.write(library, plan)
    assert genres_in(path) == list(stock.row(library, id).file_genres) == new
    assert (path.stat().st_ino != inode) == (status == Status.WRITE)
    assert (history.next_undo(library).kind == history.WRITE) == (status == Status.WRITE)


def test_the_domain_can_go_first_and_the_genres_be_joined(library, music):
    decided(library, path := music / "a.flac", ["bop", "soul"])
    run(library, with_domain=True, joined=True, separator=" / ")
    assert (genres_in(path), unwritten(library)) == (["Jazz / Bop / Soul"], [])
    [entry] = planned(library, WriteMode.REPLACE, with_domain=True, separator=" / ").entries
    assert (entry.status, entry.blocks) == (Status.SAME, ["Vorbis"])


def test_scores_and_undecided_files_are_left_alone(library, music):
    (music / "a.abc").write_text("X:1")
    decided(library, music / "a.abc", kind="score")
    decided(library, music / "b.mp3", [], tag=["Rock"])
    plan = planned(library, WriteMode.REPLACE)
    assert (plan.entries, plan.scores) == ([], 1)


def test_a_file_that_could_not_be_read_is_named_and_left_alone(library, music):
    decided(library, path := music / "a.mp3", kind="", error="it is damaged")
    assert (run(library).failures, genres_in(path)) == ([(path, "it is damaged")], [])


def test_undo_and_redo_work_after_a_restart(library, music):
    decided(library, path := music / "a.mp3")
    old = path.read_bytes()
    run(library)
    new = path.read_bytes()
    with Library(library.path) as again:
        assert undo(again).problems == []
        assert (path.read_bytes(), unwritten(again)) == (old, ["a.mp3"])
        assert redo(again).problems == []
        assert (path.read_bytes(), unwritten(again)) == (new, [])


def test_undo_never_overwrites_another_programs_genre(library, music):
    id = decided(library, music / "a.mp3")
    decided(library, music / "b.mp3")
    run(library)
    retag(music / "a.mp3", "Theirs")
    [problem] = undo(library).problems
    assert "a.mp3" in problem and "Theirs" in problem
    assert (genres_in(music / "a.mp3"), genres_in(music / "b.mp3")) == (["Theirs"], [])
    assert stock.row(library, id).file_genres == ("Theirs",)


def test_a_file_tagged_since_the_scan_or_the_preview_is_read_again(library, music):
    ids = [decided(library, music / name) for name in ("a.ogg", "b.ogg")]
    retag(music / "a.ogg", "Before")
    plan = planned(library)
    retag(music / "b.ogg", "After")
    assert write.write(library, plan).written == []
    assert [row.file_genres for row in browse.rows(library, ids)] == [("Before",), ("After",)]


@pytest.mark.parametrize("keep_dates", [False, True])
def test_the_modification_time_moves_unless_it_is_to_be_kept(library, music, keep_dates):
    decided(library, path := music / "a.mp3")
    os.utime(path, (1e9, 1e9))
    run(library, keep_dates=keep_dates)
    assert (path.stat().st_mtime == 1e9) == keep_dates
    undo(library)
    assert (path.stat().st_mtime == 1e9) == keep_dates


def test_a_failure_names_its_cause_and_the_batch_goes_on(library, music):
    ids = [decided(library, music / f"{name}.mp3") for name in "abcd"]
    (music / "a.mp3").chmod(0o444)
    (music / "b.mp3").unlink()
    (music / "c.mp3").write_bytes(
        b"\x1aE\xdf\xa3 another container" + (music / "c.mp3").read_bytes()
    )
    result = run(library)
    causes = [row.write_error for row in browse.rows(library, ids)]
    assert causes[:2] == ["the file is read-only", "the file is missing"]
    assert [failure.cause for failure in result.failures] == causes[:3]
    assert unwritten(library) == ["a.mp3", "b.mp3", "c.mp3"]
    (music / "a.mp3").chmod(0o644)
    run(library)
    assert (genres_in(music / "a.mp3"), stock.row(library, ids[0]).write_error) == (["Bop"], None)


@posix_only
def test_a_hard_linked_file_is_skipped_until_the_person_chooses(library, music, tmp_path):
    decided(library, path := music / "a.flac")
    os.link(path, twin := tmp_path / "seeded.flac")
    assert "hard links" in planned(library).entries[0].cause
    assert run(library).written == []
    run(library, split_links=True)
    assert (genres_in(path), genres_in(twin)) == (["Bop"], [])


@posix_only
def test_previews_share_what_they_have_read_but_not_their_options(library, music, tmp_path):
    decided(library, music / "a.mp3", tag=["Rock"])
    decided(library, music / "b.mp3")
    os.link(music / "b.mp3", tmp_path / "twin.mp3")
    seen = {}

    def statuses(*options, **named):
        plan = write.plan(library, browse.find(library), Options(*options, **named), seen=seen)
        return [entry.status for entry in plan.entries]

    assert statuses(split_links=False) == [Status.KEPT, Status.BLOCKED]
    (music / "a.mp3").unlink()
    assert statuses(WriteMode.REPLACE, split_links=True) == [Status.WRITE, Status.WRITE]
    assert statuses(split_links=False) == [Status.KEPT, Status.BLOCKED]


@posix_only
def test_a_symbolic_link_survives_and_its_file_is_written_once(library, music):
    decided(library, path := music / "a.flac")
    (link := music / "link.flac").symlink_to(path)
    decided(library, link)
    result = run(library)
    assert (len(result.written), result.failures, unwritten(library)) == (1, [], [])
    assert link.is_symlink() and genres_in(link) == ["Bop"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_long_name_that_is_not_utf8(library, music):
    decided(library, path := music / os.fsdecode(b"\xe9" * 250 + b".mp3"), music="a")
    run(library)
    assert genres_in(path) == ["Bop"]


def test_only_a_persons_genre_becomes_evidence(library, music):
    ours = decided(library, music / "a.mp3", origin=Origin.ACCEPTED, tag=["Soul"])
    theirs = decided(library, music / "b.mp3")
    run(library, WriteMode.ADD)
    for _ in range(2):
        assert gather(library, [ours])[ours].tags == ("soul",)
        assert gather(library, [theirs])[theirs].tags == ("bop",)
        undo(library)
        redo(library)


def test_cancelling_stops_between_files_and_can_be_undone(library, music, monkeypatch):
    monkeypatch.setattr(journal, "ROUND_FILES", 1)
    paths = [music / f"{number}.mp3" for number in range(5)]
    for path in paths:
        decided(library, path)
    control = Control()
    monkeypatch.setattr(journal, "sync_folder", lambda _: control.cancel())
    result = write.write(library, planned(library), control)
    assert result.cancelled and history.next_undo(library).count == len(result.written) == 1
    undo(library)
    assert not any(map(genres_in, paths))


def test_an_undo_that_is_stopped_can_be_given_again(library, music, monkeypatch):
    monkeypatch.setattr(journal, "ROUND_FILES", 2)
    paths = [music / f"{number}.mp3" for number in range(5)]
    for path in paths:
        decided(library, path)
    run(library)

    def stop_at_the_fourth(done, total):
        if (done, total) == (3, 5):
            raise Cancelled

    with pytest.raises(Cancelled):
        undo(library, watch=stop_at_the_fourth)
    assert list(map(genres_in, paths)) == [["Bop"]] * 3 + [[]] * 2
    assert len(unwritten(library)) == 2
    assert undo(library).problems == []
    assert not any(map(genres_in, paths)) and sorted(music.iterdir()) == paths


def full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("module", "name", "stand_in"),
    [(os, "fsync", full), (shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))],
)
def test_a_full_disk_leaves_the_old_file(library, music, monkeypatch, module, name, stand_in):
    decided(library, path := music / "a.mp3")
    old = path.read_bytes()
    monkeypatch.setattr(module, name, stand_in)
    assert len(run(library).failures) == 1
    assert (path.read_bytes(), list(music.iterdir()), unwritten(library)) == (
        old,
        [path],
        ["a.mp3"],
    )


DIES = """
import os, sys
from pathlib import Path
from genredesk.jobs.write import job as write
from genredesk.library.undo import undo
from genredesk.library.search import browse
from genredesk.library.db.connection import Library
from genredesk.library.writes import journal

path, action, step, calls = sys.argv[1:]
module = journal if hasattr(journal, step) else journal.safe_write
real, left = getattr(module, step), iter(range(int(calls)))
setattr(module, step, lambda *a: os._exit(9) if next(left, None) is None else real(*a))
journal.THREADS = 1
library = Library(Path(path))
if action == "undo":
    undo(library)
write.write(library, write.plan(library, browse.find(library), write.Options()))
"""


@pytest.mark.parametrize(
    ("action", "step", "calls", "written"),
    [
        ("write", "_rounds", 0, 0),
        ("write", "_verify", 1, 0),
        ("write", "swap", 1, 1),
        ("write", "_record", 0, 3),
        ("undo", "swap", 1, 2),
    ],
)
def test_the_next_start_knows_the_truth_after_a_kill(library, music, action, step, calls, written):
    paths = [music / f"{name}.flac" for name in "abc"]
    ids = [decided(library, path, origin=Origin.ACCEPTED) for path in paths]
    old = paths[0].read_bytes()
    if action == "undo":
        run(library)
    died = subprocess.run([sys.executable, "-c", DIES, library.path, action, step, str(calls)])
    assert died.returncode == 9
    with open_library(library.path) as again:
        assert sorted(music.iterdir()) == paths
        assert sum(genres_in(path) == ["Bop"] for path in paths) == written
        assert unwritten(again) == [path.name for path in paths if not genres_in(path)]
        assert not any(one.tags for one in gather(again, ids).values())
        assert (history.next_undo(again).kind == history.WRITE) == bool(written)
        assert undo(again).problems == []
        assert all(path.read_bytes() == old for path in paths)


def test_opening_the_library_does_not_disturb_a_write_in_progress(library, music, monkeypatch):
    decided(library, path := music / "a.mp3")
    swap = journal.safe_write.swap

    def open_then_swap(staged):
        open_library(library.path).close()
        swap(staged)

    monkeypatch.setattr(journal.safe_write, "swap", open_then_swap)
    assert (run(library).failures, genres_in(path)) == ([], ["Bop"])


@pytest.mark.parametrize("preview", [True, False])
def test_other_music_that_took_the_name_is_not_written(library, music, preview):
    id = decided(library, path := music / "a.flac")
    other = recording(path, "Polka", pitch=300).read_bytes()
    plan = write.plan(library, [id], Options(WriteMode.REPLACE), preview=preview)
    [failure] = write.write(library, plan).failures
    assert "not that of the piece meant" in failure.cause
    assert (path.read_bytes(), stock.row(library, id).file_genres) == (other, ())


def test_undo_leaves_other_music_that_took_the_name(library, music):
    id = decided(library, path := music / "a.flac", tag=["Pop"])
    run(library, WriteMode.REPLACE)
    batch = history.next_undo(library)
    path.rename(music / "aside.flac")
    other = recording(path, "Bop", pitch=300).read_bytes()
    assert undo(library).problems
    assert path.read_bytes() == other
    (music / "aside.flac").replace(path)
    undo(library, batch.id)
    assert (genres_in(path), stock.row(library, id).file_genres) == (["Pop"], ("Pop",))


@pytest.mark.parametrize("away", ["a", "ab"])
def test_an_undo_waits_for_files_that_are_out_of_reach(library, music, tmp_path, away):
    ids = [decided(library, music / f"{name}.mp3") for name in "ab"]
    run(library)
    for name in away:
        (music / f"{name}.mp3").rename(tmp_path / name)
    first = undo(library)
    assert (first.is_done, first.batch.undone, len(first.problems)) == (False, False, len(away))
    for name in away:
        (tmp_path / name).rename(music / f"{name}.mp3")
    second = undo(library)
    assert (second.batch.id, second.is_done, second.problems) == (first.batch.id, True, [])
    assert not any(map(genres_in, music.iterdir()))
    assert [row.genres for row in browse.rows(library, ids)] == [("bop",)] * 2


def test_an_undo_that_can_restore_nothing_is_passed_only_when_told(library, music):
    decided(library, music / "a.mp3")
    run(library)
    retag(music / "a.mp3", "Theirs")
    assert [undo(library).is_done for _ in range(2)] == [False, False]
    assert undo(library, skip=True).batch.undone
    assert history.next_undo(library).kind != history.WRITE


def mp3_with(*genres, after=b"", name=b"TCON"):
    """With an ID3v2 tag for each genre."""
    return b"".join(id3_tag(id3_frame(name, text)) for text in genres) + encoded("mp3") + after


@pytest.mark.parametrize(
    ("data", "held"),
    [
        (mp3_with(b"\0Unknown", after=id3v1(21)), "Ska"),
        (mp3_with(b"\0", b"\0Polka"), "Polka"),
        (mp3_with(b"\0Other", b"\0Polka"), "Polka"),
        (mp3_with(b"\0GENRE\0Polka", name=b"TXXX"), "Polka"),
        (mp3_with(b"\3Forr\xf3"), "Forró"),  # not the UTF-8 that it claims to be
        (mp3_with(b"\x001975"), "1975"),
        (mp3_with(b"\x006/8"), "6/8"),
        (encoded("m4a", tags=(("genre", "Polka"),), movflags="use_metadata_tags"), "Polka"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fill_keeps_a_genre_wherever_the_file_holds_it(library, music, data, held):
    (path := music / "a.mp3").write_bytes(data)
    decided(library, path)
    [entry] = run(library).entries
    assert (entry.status, entry.old, path.read_bytes()) == (Status.KEPT, [held], data)


def test_add_keeps_the_genres_of_every_tag(library, music):
    (path := music / "a.mp3").write_bytes(mp3_with(b"\0Rock", b"\0Polka"))
    decided(library, path)
    assert run(library, WriteMode.ADD).entries[0].new == ["Rock", "Polka", "Bop"]


def test_a_preview_gives_its_first_entries_before_it_reads_the_rest(library, music, monkeypatch):
    monkeypatch.setattr(write, "_PAGE", 1)
    decided(library, music / "a.mp3")
    decided(library, music / "b.mp3")
    pages = []

    def take(page):
        pages.append([entry.status for entry in page])
        retag(music / "b.mp3", "Meanwhile")

    write.plan(library, browse.find(library), Options(), on_entries=take)
    assert pages == [[Status.WRITE], [Status.KEPT]]


@pytest.mark.skipif(sys.platform != "win32", reason="only there does an open file block a rename")
def test_a_file_that_a_scanner_holds_for_a_moment_is_written_with_its_flags(library, music):
    decided(library, path := music / "a.mp3")
    ctypes.windll.kernel32.SetFileAttributesW(str(path), stat.FILE_ATTRIBUTE_HIDDEN)
    flags = path.stat().st_file_attributes
    with path.open("rb") as held:
        threading.Timer(1, held.close).start()
        assert run(library).failures == []
    assert genres_in(path) == ["Bop"]
    assert path.stat().st_file_attributes | stat.FILE_ATTRIBUTE_ARCHIVE == (
        flags | stat.FILE_ATTRIBUTE_ARCHIVE
    )


def test_no_scan_reads_a_written_file_again_unless_it_had_changed_before(library, music):
    ids = [decided(library, music / f"{name}.mp3") for name in "ab"]
    stamps = [availability.size_and_time(bytes(music / f"{name}.mp3")) + " 1:2" for name in "ab"]
    library.execute_many("UPDATE pieces SET stamp = ? WHERE id = ?", zip(stamps, ids, strict=True))
    retag(music / "b.mp3", title="Theirs")
    run(library)
    assert library.rows("SELECT stamp FROM pieces ORDER BY id") == [
        (availability.size_and_time(bytes(music / "a.mp3")) + " 1:2",),
        (stamps[1],),
    ]
