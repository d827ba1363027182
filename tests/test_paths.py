import errno
import sys
from pathlib import Path

import pytest

from genredesk import paths, stored_paths


@pytest.fixture
def target(tmp_path):
    (tmp_path / "list.csv").write_text("old")
    return tmp_path / "list.csv"


def test_a_failure_leaves_the_old_file_and_no_draft(target):
    with pytest.raises(KeyError), paths.replacing(target) as draft:
        draft.write_text("half")
        raise KeyError
    assert [file.read_text() for file in target.parent.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_and_the_permissions_are_kept(target):
    target.chmod(0o640)
    (link := target.with_name("link.csv")).symlink_to(target)
    with paths.replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def held_for(tries, monkeypatch):
    """As on Windows while a virus scanner looks at the file."""
    refusals, replace = iter(range(tries)), Path.replace

    def refusing(draft, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(paths, "HELD_WAITS", (0, 0))


def test_a_file_held_for_a_moment_is_waited_for(target, monkeypatch):
    held_for(2, monkeypatch)
    with paths.replacing(target) as draft:
        draft.write_text("new")
    assert target.read_text() == "new"


def test_a_file_that_stays_held_is_named_as_such(target, monkeypatch):
    held_for(3, monkeypatch)
    with pytest.raises(OSError, match="another program"), paths.replacing(target) as draft:
        draft.write_text("new")
    assert [file.read_text() for file in target.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("plain", ["C:\\Music\\a.mp3", "\\\\nas\\music\\a.mp3"])
def test_the_prefix_of_a_long_path_is_never_shown(plain):
    long = stored_paths.with_long_prefix(plain)
    assert long.startswith("\\\\?\\")
    assert paths.display_path(long) == str(paths.plain_path(Path(long))) == plain


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows limits a path's length")
def test_a_path_is_long_by_its_characters_and_not_its_bytes():
    short, long = ("C:\\" + "交" * count for count in (100, 240))
    assert str(stored_paths.to_path(short.encode())) == short
    assert str(stored_paths.to_path(long.encode())) == "\\\\?\\" + long
