import shutil

import pytest

from genredesk.readers import read_pieces
from tests.jobs.music import air, book, take
from tests.jobs.scanning import Scanner
from tests.midi_export import as_midi

CHANGES = [
    "C",
    "Am7",
    "D7",
    "Gm7",
    "Bb",
    "Eb7",
    "Ab",
    "Fm",
    "Db7",
    "Bm",
    "E7",
    "A",
    "F#m",
    "B7",
    "G",
    "F",
]


@pytest.fixture
def scan(tmp_path, monkeypatch):
    return Scanner(tmp_path / "library.db", monkeypatch, decodes=True)


@pytest.fixture
def music(tmp_path):
    return tmp_path / "music"


def groups(scan):
    found = {}
    for row in scan.rows("list:copies"):
        found.setdefault(row.copy_group, []).append(row.path.name)
    return sorted(found.values())


def chart(path, title):
    return book(path, f"{{title: {title}}}\n", " ".join(f"[{chord}]" for chord in CHANGES), "\n")


def test_copies_in_other_formats_and_keys_are_grouped(scan, music):
    for source in book(music / "tune.abc", air(1)), chart(music / "chart.cho", "Harbour"):
        source.with_suffix(".mid").write_bytes(as_midi(read_pieces(source)[0], semitones=3))
    book(music / "other.abc", air(2))
    take(music / "take.flac", 1), take(music / "take.mp3", 1), take(music / "other.flac", 2)
    scan(music)
    assert groups(scan) == [
        ["chart.cho", "chart.mid"],
        ["take.flac", "take.mp3"],
        ["tune.abc", "tune.mid"],
    ]


def test_a_group_follows_later_copies_edits_and_deletions(scan, music):
    scan(book(music / "a.abc", air(1)).parent)
    for name in "bc":
        shutil.copy(music / "a.abc", music / f"{name}.abc")
        scan()
    assert groups(scan) == [["a.abc", "b.abc", "c.abc"]]
    group = scan.rows()[0].copy_group
    assert len(scan.rows(f"copy_group:{group}")) == 3
    book(music / "b.abc", air(2, "Other"))
    scan()
    assert groups(scan) == [["a.abc", "c.abc"]]
    (music / "c.abc").unlink()
    scan()
    assert groups(scan) == []


def test_shared_chords_or_a_shared_hymn_tune_make_no_copy(scan, music):
    chart(music / "a.cho", "Harbour"), chart(music / "b.cho", "Mountain")
    for title, words in ("Morning", "wake up my soul"), ("Evening", "now ends the day"):
        book(music / f"{title}.abc", air(1, title).rstrip(), f"\nw:{words}\n")
    scan(music)
    assert (len(scan.rows()), groups(scan)) == (4, [])
