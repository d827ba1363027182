"""Run by name once dist/ is built: `pytest tests/packages -k "frozen or wheel"`."""

import os
import subprocess
from pathlib import Path

from tests.readers.one_tune import CHARTS, SCORES
from tests.tagged import FORMATS, genres_in, recording, samples

PIECES = 11


def test_classifies_midi_a_score_and_an_mp3(user):
    answers = {Path(a["path"]).name: a for a in user.json("classify", "Music", "--explain")}
    assert answers["Iron Stacks.mid"]["domain"] == "popular"
    assert answers["Invention in G minor.mxl"]["domain"] == "academic"
    assert answers["Iron Stacks.mid"]["reasons"]
    assert answers["Café.mp3"]["genre"]
    assert all(answer["genre"] for answer in user.json("classify", "Music", "--method", "paper"))


def test_finds_what_is_imported_late(user):
    assert "retrain" in user.run("--help")
    assert "version" in user.run("--version")
    folder = user.home / "Formats"
    for extension in FORMATS:
        recording(folder / f"tone.{extension}", genre="Jazz")
    for name, data in (SCORES | CHARTS).items():
        (folder / name).write_bytes(data)
    user.run("scan", folder)
    assert len(user.json("list")) == len(FORMATS) + len(SCORES | CHARTS)
    assert user.json("list", "list:unreadable") == []
    assert len(user.json("list", "filegenre:jazz")) == len(FORMATS)
    user.run("export", "catalogue.xml")


def test_window_scans_with_workers_and_can_play(user):
    with user.window("Music") as window:
        assert window.has_loaded("libqxcb.so")
        window.wait_until(window.has_workers)
        window.wait_until(lambda: len(user.json("list", "confidence:>0")) == PIECES)
        window.press("Down", "ctrl+p")
        window.wait_until(lambda: window.has_loaded("libffmpegmediaplugin.so"))
        assert window.has_loaded("libqsvg")


def test_writes_a_tag(user):
    mp3 = user.home / "Music" / "Café.mp3"
    sound = samples(mp3)
    user.run("tag", mp3, "--genre", "reggae")
    user.run("write")
    assert genres_in(mp3) == ["Reggae"]
    assert samples(mp3) == sound


def test_retrains_in_the_window_and_by_command(user):
    user.run("tag", "Music/Two dance tunes.abc", "--genre", "Ceilidh")
    user.run("tag", "Music/Iron Stacks.mid", "--genre", "metal")
    with user.window() as window:
        window.press("ctrl+t")
        window.wait_until(lambda: len(window.ids()) == 2)
        window.press("Escape")
        window.wait_until(lambda: len(window.ids()) == 1)
    assert user.json("retrain", "--switch")[0]["model"] == 2
    answers = user.json("classify", "Music/Two dance tunes.abc")
    assert [answer["genre"] for answer in answers] == ["ceilidh", "ceilidh"]


def test_frozen_app_is_under_400_mb(frozen):
    assert sum(file.lstat().st_size for file in frozen.parent.rglob("*")) < 400e6


def test_frozen_app_carries_its_licences(frozen):
    licences = frozen.with_name("licences")
    listed = (licences / "README.txt").read_text()
    for name in ("av", "lxml", "mutagen", "numpy", "libxcb-cursor0"):
        assert f"\n{name} " in listed
        assert any((licences / name).iterdir())
    for name in ("dav1d", "libvpx", "Opus", "SVT-AV1", "VMAF"):
        assert f"\n{name}\n" in listed
        assert "Copyright" in (licences / f"{name}.txt").read_text()


def test_frozen_app_joins_the_menu(frozen, tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run([frozen.with_name("add-to-menu")], env=environment, check=True)
    link = tmp_path / ".local/bin/genredesk"
    entry = tmp_path / ".local/share/applications/genredesk.desktop"
    assert f'Exec="{link}" %F' in entry.read_text()
    assert "version" in subprocess.check_output([link, "--version"], text=True)
