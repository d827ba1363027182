import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # the offscreen platform does not look for Windows' fonts
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
# Before numpy is imported. On a busy machine its threads make the training tests far slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ARCHIVES = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path_factory, monkeypatch):
    """No test sees the library, encoder or settings of whoever runs it."""
    monkeypatch.setenv("GENREDESK_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("GENREDESK_LIBRARY", raising=False)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Gives the folder of a corpus by name, such as "formats", or skips the test."""
    unpacked = Path(os.environ.get("GENREDESK_CORPORA") or tmp_path_factory.mktemp("corpora"))

    def folder(name):
        if not (unpacked / name).is_dir():
            archives = sorted(ARCHIVES.glob(f"{name}*.tar*"))
            if not archives:
                pytest.skip(f"the {name} corpus is not beside this checkout")
            for archive in archives:
                subprocess.run(["tar", "-xf", archive, "-C", unpacked], check=True)
        return unpacked / name

    return folder


@pytest.fixture
def library(tmp_path):
    from genredesk.library.db.connection import Library

    with Library(tmp_path / "library.db") as opened:
        yield opened
