import runpy
from importlib.metadata import files
from pathlib import Path

import pytest

LICENCES = runpy.run_path(str(Path(__file__).parents[1] / "packaging/app/licences.py"))
native_libraries = LICENCES["native_libraries"]


def test_every_library_in_this_platforms_wheels_has_its_notice_and_text(tmp_path):
    wheels = "av", "numpy", "scipy", "symusic", "shiboken6"
    sources = [Path(file.locate()) for name in wheels for file in files(name)]
    names = [notice.partition("\n")[0] for notice in native_libraries(sources, tmp_path)]
    assert {"FFmpeg", "Opus", "dav1d", "abcMIDI"} <= set(names)
    assert "Redistribution" in (tmp_path / "Opus.txt").read_text("utf-8")


def test_only_what_a_build_holds_is_listed(tmp_path):
    [notice] = native_libraries([Path("site/av.libs/libiconv-2-0a1b.dll")], tmp_path)
    assert notice.startswith("libiconv\n")
    assert [file.name for file in tmp_path.iterdir()] == ["LGPL-2.1.txt"]


def test_a_library_without_a_licence_fails_the_build(tmp_path):
    with pytest.raises(LookupError, match="libnovel"):
        list(native_libraries([Path("site/av/.dylibs/libnovel.1.dylib")], tmp_path))
