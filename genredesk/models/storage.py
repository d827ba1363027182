"""Model files: numpy archives of plain arrays. Loading one runs no code."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.features.storage import FEATURES_VERSION
from genredesk.models.medium_model import State
from genredesk.paths import display_path

FORMAT_VERSION = 1


def judge_file(folder: Path, method: str, name: str) -> Path:
    return folder / f"{method}-{name}.npz"


def save_state(state: State, path: Path) -> None:
    """The same state gives the same bytes, and the file is replaced whole or not at all."""
    draft = path.with_suffix(".draft")
    versions = {"versions": np.array([FORMAT_VERSION, FEATURES_VERSION])}
    with draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **versions, **state)
    draft.replace(path)


def load_state(path: Path, only: str = "") -> State:
    """`only` is how the names of the wanted arrays begin."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            state = {name: archive[name] for name in archive if name.startswith((only, "versions"))}
        versions = state.pop("versions").tolist()
    except (
        OSError,
        EOFError,
        ValueError,
        KeyError,
        TypeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise GenreDeskError(f"{display_path(path)}: not a readable model ({error})") from error
    if versions != [FORMAT_VERSION, FEATURES_VERSION]:
        raise GenreDeskError(f"{display_path(path)}: made by another release; train it again")
    return state


def fingerprint(paths: list[Path]) -> str:
    """Changes with the models' content; read from the archives' own checksums, so it is quick."""
    checksums = []
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            checksums += [(path.name, entry.CRC) for entry in archive.infolist()]
    return f"{zlib.crc32(repr(checksums).encode()):08x}"
