"""GenreDesk as each kind of user gets it, on a Linux machine with nothing else of ours."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from tests.packages.user import User, x_server
from tests.sounds import band, save

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def frozen(tmp_path_factory):
    """A copy of the app that PyInstaller built, since it must work wherever it is unpacked."""
    folder = tmp_path_factory.mktemp("frozen") / "My apps" / "GenreDesk"
    shutil.copytree(ROOT / "dist" / "GenreDesk", folder, symlinks=True)
    yield folder / "genredesk"
    shutil.rmtree(folder)


@pytest.fixture(scope="session", params=["frozen", "wheel", "git"])
def program(request, tmp_path_factory):
    if request.param == "frozen":
        yield request.getfixturevalue("frozen")
        return
    if request.param == "wheel":
        [source] = (ROOT / "dist").glob("genredesk-*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    folder = tmp_path_factory.mktemp(request.param)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", source], check=True, cwd=folder)
    yield folder / "bin" / "genredesk"
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def offline():
    """What to put before a command so that it has no network."""
    unshare = [shutil.which("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        warnings.warn("No network namespace is allowed here: the network stays on", stacklevel=1)
        return []
    return unshare


@pytest.fixture
def display():
    with x_server() as name:
        yield name


@pytest.fixture
def user(program, offline, display, tmp_path):
    music = shutil.copytree(ROOT / "resources" / "samples", tmp_path / "Music")
    save(music / "Café.mp3", band(), codec="libmp3lame")
    return User([*offline, program], tmp_path, display)
