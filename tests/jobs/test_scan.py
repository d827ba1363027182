import os
import shutil
import sys
import unicodedata

import pytest

from genredesk.features.versions import VERSIONS
from genredesk.jobs.scan import passed_over
from genredesk.library.catalogue import folders
from genredesk.library.labels import decisions
from genredesk.library.undo import undo
from genredesk.stored_paths import with_long_prefix, without_long_prefix
from genredesk.workers.progress import Control
from tests.jobs.scanning import Parrot, Scanner, tune
from tests.tagged import recording, retag

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or permissions")


@pytest.fixture
def scan(tmp_path, monkeypatch):
    return Scanner(tmp_path / "library.db", monkeypatch)


def decide(library, path, genre="folk", number=None):
    assert decisions.decide(library, folders.ids_at(library, path, number), [genre])


def test_a_folder_gives_a_row_for_each_path_and_tune(scan, music):
    tune(music / "book.abc", "One", "Two")
    shutil.copy(music / "book.abc", music / "COPY.ABC")
    (music / "cut.mid").write_bytes(b"MThd")
    (music / "web page.mid").write_text("<html>Not found</html>")
    (music / "cover.jpg").write_bytes(b"\xff\xd8")
    (music / "album.xml").write_text("<album/>")
    (music / "._book.abc").write_bytes(b"\0\5\26\7")
    tune(music / ".AppleDouble" / "book.abc")
    report = scan(music)
    assert scan.names() == [
        "COPY.ABC",
        "COPY.ABC",
        "book.abc",
        "book.abc",
        "cut.mid",
        "web page.mid",
    ]
    assert [failure.path.name for failure in report.failures] == ["cut.mid", "web page.mid"]
    assert scan.rows("list:unreadable")[0].error == report.failures[0].cause


def test_recordings_are_all_listed_before_any_is_analysed(scan, music):
    for name in "abc":
        recording(music / f"{name}.flac", "Jazz", title=name)
    scan(music, sound=False)
    assert [(row.file_genres, row.waiting) for row in scan.rows()] == [(("Jazz",), True)] * 3
    scan()
    assert scan.read == [("a.flac", True), ("b.flac", True), ("c.flac", True)]
    assert {row.suggestion for row in scan.rows()} == {"bop"}


def test_a_rescan_reads_only_what_changed(scan, music):
    for name in "abc":
        tune(music / f"{name}.abc")
    (music / "notes.txt").write_text("to do")
    (music / "cut.mid").write_bytes(b"MThd")
    song = recording(music / "song.mp3")
    scan(music)
    assert (scan().unchanged, scan.read) == (5, [])

    (music / "a.abc").write_text((music / "a.abc").read_text() + "% edited")
    (music / "b.lrc").write_text("[00:01.00]new words")
    retag(song, "Rock")
    assert scan().updated == 3
    assert sorted(scan.read) == [("a.abc", True), ("b.abc", True), ("song.mp3", False)]
    assert scan.rows("filegenre:rock")[0].genre == "bop"
    scan(full=True)
    assert len(scan.read) == 6


def test_an_unplugged_drive_loses_nothing(scan, library, music, tmp_path):
    decide_on = tune(music / "deep" / "a.abc")
    scan(music)
    decide(library, decide_on)
    music.rename(tmp_path / "unplugged")
    for mount_point in False, True:
        if mount_point:
            music.mkdir()
        scan()
        assert scan.names("list:offline decided:folk") == ["a.abc"]
    music.rmdir()
    (tmp_path / "unplugged").rename(music)
    scan()
    assert (scan.names("^list:offline decided:folk"), scan.read) == (["a.abc"], [])


def test_moved_renamed_and_retagged_files_keep_their_decisions(scan, library, music, tmp_path):
    files = [tune(music / "a.abc"), recording(music / "b.flac", "Pop")]
    scan(music)
    decide(library, music)
    retag(files[1], "Rock", "A much longer title than before")
    (tmp_path / "elsewhere").mkdir()
    for file in files:
        file.rename(tmp_path / "elsewhere" / f"new {file.name}")
    report = scan(tmp_path / "elsewhere")
    assert (report.moved, report.added) == (2, 0)
    assert scan.names() == scan.names("decided:folk ^list:offline") == ["new a.abc", "new b.flac"]


def test_copies_that_move_together_keep_their_own_decisions(scan, library, music):
    for album, genre in ("one", "folk"), ("two", "rock"):
        scan(tune(music / "old" / album / "a.abc"))
        decide(library, music / "old" / album, genre)
    (music / "old").rename(music / "new")
    scan(music / "new" / "two", music / "new" / "one")
    assert [row.genres for row in scan.rows()] == [("folk",), ("rock",)]


def test_a_copy_made_while_its_source_was_unplugged_robs_it_of_nothing(scan, library, music):
    scan(tune(music / "drive" / "a.abc"))
    decide(library, music)
    (music / "drive").rename(music / "copy")
    scan(music)
    shutil.copytree(music / "copy", music / "drive")
    scan()
    assert [row.genres for row in scan.rows()] == [("folk",), ("folk",)]


def test_a_book_that_is_unreadable_for_a_while_keeps_its_decisions(scan, library, music):
    book = tune(music / "book.abc", "One", "Two")
    scan(music)
    decide(library, book, number=1)
    book.write_bytes(b"")
    assert scan().failures
    tune(book, "Zero", "Two", "One")
    scan()
    assert [(row.title, row.genres, row.error) for row in scan.rows()] == [
        ("Zero", (), None),
        ("Two", ("folk",), None),
        ("One", (), None),
    ]


def test_a_relocated_folder_is_not_read_again_and_can_be_put_back(scan, library, music, tmp_path):
    scan(tune(music / "deep" / "a.abc").parents[1])
    music.rename(tmp_path / "new")
    scan()
    assert folders.relocate(library, music, tmp_path / "new") == 1
    assert [(row.path.parts[-3], row.offline) for row in scan.rows()] == [("new", False)]
    scan()
    assert (folders.roots(library), scan.read) == ([tmp_path / "new"], [])
    undo(library)
    assert [(row.path.parts[-3], row.offline) for row in scan.rows()] == [("music", True)]


def test_relocating_onto_a_scanned_copy_keeps_the_decision(scan, library, music):
    scan(tune(music / "old" / "a.abc").parent, tune(music / "new" / "a.abc").parent)
    decide(library, music / "old")
    folders.relocate(library, music / "old", music / "new")
    assert [(row.path.parent.name, row.genres) for row in scan.rows()] == [("new", ("folk",))]


def test_a_removed_piece_stays_out_until_it_is_named(scan, library, music):
    file = tune(music / "a.abc")
    scan(music)
    decide(library, file)
    folders.remove(library, folders.ids_at(library, file))
    scan(music)
    assert scan.names() == []
    scan(file)
    assert scan.names("decided:folk") == ["a.abc"]


def test_an_interrupted_scan_goes_on_where_it_stopped(scan, music):
    for name in "abcdef":
        tune(music / f"{name}.abc")
    control = Control()
    scan.on_read = lambda: len(scan.read) == 4 and control.cancel()
    assert scan(music, control=control).cancelled
    assert not scan.job.add([music])
    scan()
    assert scan.read == [("e.abc", True), ("f.abc", True)]


def test_a_file_dropped_during_a_scan_goes_to_the_front(scan, music, tmp_path):
    for name in "abcdef":
        tune(music / f"{name}.abc")
    dropped = recording(tmp_path / "dropped.mp3")
    scan.on_read = lambda: len(scan.read) == 2 and scan.job.add([dropped])
    scan(music)
    assert scan.read[2:4] == [("dropped.mp3", False), ("dropped.mp3", True)]


@pytest.mark.parametrize("again", ["add", "rescan"])
def test_files_found_again_while_they_wait_are_read_once(scan, music, again):
    for name in "abc":
        tune(music / f"{name}.abc")
        recording(music / f"{name}.mp3", title=name)
    requests = {"add": lambda: scan.job.add([music]), "rescan": lambda: scan.job.rescan()}
    scan.on_read = lambda: len(scan.read) == 1 and requests[again]()
    report = scan(music)
    assert len(scan.read) == len(set(scan.read)) == 9
    assert (report.added, report.updated) == (6, 0)


def test_a_waiting_folder_dropped_again_goes_to_the_front(scan, music):
    for name in "abc":
        tune(music / f"{name}.abc")
    late = tune(music / "late" / "z.abc").parent
    scan.on_read = lambda: len(scan.read) == 1 and scan.job.add([late])
    scan(music)
    assert [name[0] for name, _ in scan.read] == list("azbc")


def test_a_waiting_file_that_changed_is_stored_as_it_now_is(scan, music):
    for name in "abc":
        tune(music / f"{name}.abc")
    scan.on_read = lambda: (
        len(scan.read) == 1 and tune(music / "c.abc", "New") and scan.job.rescan()
    )
    scan(music)
    assert (scan().unchanged, scan.read) == (3, [])


def test_the_recordings_in_view_are_heard_first(scan, music):
    for name in "abcdef":
        recording(music / f"{name}.mp3")
    scan(music, sound=False)
    scan.on_read = lambda: len(scan.read) == 1 and scan.job.hear_first([music / "e.mp3"])
    scan()
    assert [name[0] for name, _ in scan.read] == list("aebcdf")


def test_a_new_model_rescores_without_reading(scan, music):
    scan(tune(music / "a.abc"))
    scan.model = Parrot("celtic")
    assert (scan().rescored, scan.read, scan.rows()[0].suggestion) == (1, [], "celtic")


def test_new_features_or_the_encoder_bring_a_new_analysis(scan, music, monkeypatch):
    scan(tune(music / "a.abc"), recording(music / "b.mp3"))
    monkeypatch.setattr("genredesk.features.sound.encoder_install.encoder_installed", lambda: True)
    scan()
    assert scan.read == [("b.mp3", True)]
    for group, read in {"score": "a.abc", "sound": "b.mp3", "lyrics": "a.abc"}.items():
        monkeypatch.setitem(VERSIONS, group, VERSIONS[group] + 1)
        scan()
        assert scan.read == [(read, True)]


def test_lyrics_dropped_with_their_song_are_no_piece_of_their_own(scan, music):
    (music / "a.txt").write_text("some words to sing")
    scan(tune(music / "a.abc"), music / "a.txt")
    assert scan.names() == ["a.abc"]


def test_a_fault_of_ours_costs_one_file(scan, music):
    scan.on_read = lambda: 1 / (len(scan.read) - 1)
    report = scan(tune(music / "a.abc"), tune(music / "b.abc"))
    assert "ZeroDivisionError" in report.failures[0].cause
    assert scan.names("genre:bop") == ["b.abc"]


@posix
def test_links_bring_each_file_once(scan, music, tmp_path):
    tune(music / "real" / "a.abc")
    tune(tmp_path / "outside" / "b.abc")
    tune(tmp_path / "unasked.abc")
    links = {"alias": "real", "real/loop": "..", "up": "..", "out": "../outside"}
    for name, target in (links | {"twin.abc": "real/a.abc", "self.abc": "self.abc"}).items():
        (music / name).symlink_to(target)
    os.mkfifo(music / "pipe.mid")
    report = scan(music)
    assert scan.names() == ["a.abc", "b.abc"]
    assert (len(report.skipped), report.failures) == (5, [])
    assert scan(music / "pipe.mid").failures[0].cause == "not an ordinary file"


@posix
def test_a_folder_that_may_not_be_read_is_reported(scan, music):
    scan(tune(music / "locked" / "a.abc").parents[1])
    tune(music / "open.abc")
    (music / "locked").chmod(0)
    try:
        if os.access(music / "locked", os.R_OK):
            pytest.skip("this user may read anything")
        assert [failure.cause for failure in scan().failures] == ["permission denied"]
    finally:
        (music / "locked").chmod(0o755)
    assert (scan.names("list:offline"), scan.names("^list:offline")) == (["a.abc"], ["open.abc"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse or change such names")
def test_names_are_kept_as_they_are_and_searched_as_text(scan, library, music):
    legacy = tune(music / os.fsdecode(b"Bj\xf6rk") / os.fsdecode(b"caf\xe9.abc"))
    decomposed = tune(music / unicodedata.normalize("NFD", "Fauré.abc"), "Pavane")
    scan(music)
    decide(library, legacy)
    assert [row.path for row in scan.rows("decided:folk")] == [legacy]
    assert [row.path for row in scan.rows("Fauré")] == [decomposed]
    assert scan().unchanged == 2


def test_long_paths_are_scanned(scan, music):
    scan(tune(music.joinpath(*["Symphony " * 10 + "x"] * 4, "a.abc")).parents[4])
    assert len(str(scan.rows()[0].path)) > 360


@pytest.mark.parametrize(
    ("path", "long"),
    [
        (r"C:\Music\a.mp3", r"\\?\C:\Music\a.mp3"),
        (r"\\nas\music\a.mp3", r"\\?\UNC\nas\music\a.mp3"),
    ],
)
def test_the_prefix_for_long_windows_paths(path, long):
    assert with_long_prefix(path) == with_long_prefix(long) == long
    assert without_long_prefix(long) == path


@pytest.mark.parametrize(
    "bin",
    ["#recycle", "@Recycle", ".recycle", "#snapshot", "@GMT-2024.01.31-10.00.00", ".stversions"],
)
def test_recycle_bins_and_snapshots_are_passed_over_unless_named(scan, music, bin):
    tune(music / bin / "album" / "deleted.abc")
    tune(music / "RECYCLER" / "S-1-5-21-7" / "deleted too.abc")
    for album in "Recycled", "Snapshots", "Trash", "...And Justice":
        tune(music / album / "kept.abc", album)
    assert scan(music).passed_over == {"system folder": 2}
    assert scan.names() == ["kept.abc"] * 4
    scan(music / bin)
    assert "deleted.abc" in scan.names()


def test_a_scan_counts_what_it_passes_over_each_time(scan, music):
    tune(music / "a.abc")
    for name in "a.lrc", "b.lrc", "1.jpg", "2.JPG", "notes.txt", "README", ".DS_Store":
        (music / name).write_text("some words")
    kinds = {".jpg": 2, ".lrc": 1, ".txt": 1, "other file": 1, "system file": 1}
    assert scan(music).passed_over == scan().passed_over == kinds
    told = passed_over.summary(scan().passed_over, most=2)
    assert told == "Passed over 6 files (2 .jpg, 1 .lrc, 3 more)"
