"""Model files: numpy archives of plain arrays. Loading one runs no code."""

import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.features.versions import current_signatures, signature
from genredesk.paths import display_path, replacing

FORMAT_VERSION = 2

# All that a trained model knows. Plain arrays only, so that loading one runs no code.
State = dict[str, NDArray[Any]]


def nest(states: Mapping[str, State]) -> State:
    return {
        f"{name}/{key}": array for name, state in states.items() for key, array in state.items()
    }


def unnest(state: State, name: str) -> State:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}


def medium_file(folder: Path, method: str, name: str) -> Path:
    return folder / f"{method}-{name}.npz"


def save_state(state: State, path: Path, feature_groups: Iterable[str]) -> None:
    """The same state gives the same bytes, and the file is replaced whole or not at all."""
    versions = {"versions": np.array([str(FORMAT_VERSION), signature(feature_groups)])}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **versions, **state)


def load_state(path: Path, only: str = "") -> State:
    """`only` is how the names of the wanted arrays begin."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            state = {name: archive[name] for name in archive if name.startswith((only, "versions"))}
        format_version, features = state.pop("versions").tolist()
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
    if format_version != str(FORMAT_VERSION) or features not in current_signatures():
        raise GenreDeskError(f"{display_path(path)}: made by another release; train it again")
    return state


def fingerprint(paths: list[Path]) -> str:
    """Changes with the models' content; read from the archives' own checksums, so it is quick."""
    checksums = []
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            checksums += [(path.name, entry.CRC) for entry in archive.infolist()]
    return f"{zlib.crc32(repr(checksums).encode()):08x}"
