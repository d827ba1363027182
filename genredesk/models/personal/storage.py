"""A personal model's file: a numpy archive of plain arrays, one of which is JSON text.

It may come from anywhere, so nothing in it is believed until it has been checked.
"""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.models.media import MEDIA
from genredesk.models.personal.layer import Layer, Rule
from genredesk.models.personal.neighbourhood import Decided
from genredesk.models.reference_set import AXES, Embeddings, ReferenceSet
from genredesk.models.storage import State, nest, unnest
from genredesk.paths import display_path
from genredesk.taxonomy.tree import Node, Taxonomy, bundled_taxonomy

FORMAT_VERSION = 1
MOST_BYTES = 128 << 20  # unpacked; the largest lesson makes a tenth of this
_LARGEST_NUMBER = 1e6


@dataclass(frozen=True)
class About:
    created: float
    bundled: str  # the version of the bundled model that it is a layer over
    encoder: bool  # whether the audio encoder was installed
    examples: int
    accuracy: float  # on those examples, each judged without its album or artist
    genres: list[Node]  # the library's own, and the bundled ones that it has moved or renamed
    imported: bool = False

    @property
    def taxonomy(self) -> Taxonomy:
        return bundled_taxonomy().with_nodes(self.genres)


@dataclass(frozen=True)
class PersonalModel:
    about: About
    layers: dict[str, Layer]  # by medium
    titles: dict[str, list[str]]  # of each layer's examples

    def to_bytes(self) -> bytes:
        media = {
            medium: {
                "answers": layer.answers,
                "groups": layer.decided.groups,
                "titles": self.titles[medium],
            }
            for medium, layer in self.layers.items()
        }
        text = json.dumps({"format": FORMAT_VERSION, "about": asdict(self.about), "media": media})
        arrays = nest({medium: _arrays(layer) for medium, layer in self.layers.items()})
        file = BytesIO()
        np.savez_compressed(
            file, allow_pickle=False, text=np.frombuffer(text.encode(), np.uint8), **arrays
        )
        return file.getvalue()


def read_about(path: Path) -> About:
    with _opened(path) as (text, _):
        return _about(text["about"])


def read_model(path: Path, landmarks: Callable[[str], ReferenceSet]) -> PersonalModel:
    """`landmarks` gives, by medium, those of the bundled model that `read_about` names."""
    with _opened(path) as (text, archive):
        about, state = _about(text["about"]), dict(archive)
        layers, titles = {}, {}
        for medium, lists in text["media"].items():
            _require(medium in MEDIA, "an unknown medium")
            answers, groups, titles[medium] = (
                _texts(lists[name]) for name in ("answers", "groups", "titles")
            )
            _require(all(answer in about.taxonomy for answer in answers), "an unknown genre")
            _require(len(groups) == len(titles[medium]) > 0, "examples are missing")
            layers[medium] = _layer(unnest(state, medium), answers, groups, landmarks(medium))
        return PersonalModel(about, layers, titles)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Mapping[str, Any]]]:
    name = display_path(path)
    try:
        with zipfile.ZipFile(path) as listing:
            if sum(entry.file_size for entry in listing.infolist()) > MOST_BYTES:
                raise GenreDeskError(f"{name}: holds more than {MOST_BYTES >> 20} MB of model")
        with np.load(path, allow_pickle=False) as archive:
            text = json.loads(archive["text"].tobytes())
            if text["format"] > FORMAT_VERSION:
                raise GenreDeskError(f"{name}: comes from a newer GenreDesk. Update to open it")
            yield text, archive
    except OSError as error:
        raise GenreDeskError(f"{name}: {error.strerror or 'cannot be read'}") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
        *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
    ) as error:
        raise GenreDeskError(f"{name}: is damaged, or is not a personal model ({error})") from error


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _texts(values: Any) -> list[str]:
    _require(isinstance(values, list) and all(isinstance(v, str) for v in values), "not text")
    return list(values)


def _about(given: dict[str, Any]) -> About:
    genres = [
        Node(slug, name, parent)
        for slug, name, parent in (_texts(genre[:3]) for genre in given["genres"])
    ]
    domains = bundled_taxonomy().domains
    _require(all(g.parent in domains and g.slug not in domains for g in genres), "a stray genre")
    about = About(
        float(given["created"]),
        str(given["bundled"]),
        bool(given["encoder"]),
        int(given["examples"]),
        float(given["accuracy"]),
        genres,
        bool(given["imported"]),
    )
    _require(0 <= about.accuracy <= 1 and 0 <= about.created < 1e10, "impossible figures")
    return about


def _arrays(layer: Layer) -> State:
    decided = layer.decided
    return {
        "shares": decided.embeddings.shares,
        "points": decided.embeddings.points,
        "targets": decided.targets,
        "coefficients": layer.coefficients,
        "mean": layer.mean,
    } | vars(layer.rule)


def _layer(arrays: State, answers: list[str], groups: list[str], landmarks: ReferenceSet) -> Layer:
    examples, bundled, own = len(groups), len(landmarks.answers), len(answers)
    shapes = {
        "shares": (examples, bundled),
        "points": (examples, AXES),
        "targets": (examples, own),
        "coefficients": (len(landmarks.labels) + examples, own + bundled),
        "mean": (own + bundled,),
        "inheritance": (bundled, own),
        "familiar": (),
        "reach": (),
        "trust": (3,),
    } | dict.fromkeys(("slopes", "offsets", "boldness", "ceilings"), (own,))
    for name, shape in shapes.items():
        array = arrays[name]
        _require(array.shape == shape and array.dtype.kind in "if", f"{name} of the wrong shape")
        _require((np.abs(array) < _LARGEST_NUMBER).all(), f"{name} out of range")
    for name in ("shares", "targets", "inheritance"):
        rows = arrays[name]
        _require(rows.min() >= 0 and np.allclose(rows.sum(axis=1), 1, atol=0.01), f"odd {name}")
    _require(
        min(arrays["familiar"], arrays["reach"], arrays["ceilings"].min()) > 0.01, "odd weights"
    )
    embeddings = Embeddings(arrays["shares"], arrays["points"].astype(np.int8))
    return Layer(
        answers,
        Decided(embeddings, arrays["targets"], groups, np.ones(examples)),
        arrays["coefficients"],
        arrays["mean"],
        Rule(**{field.name: arrays[field.name] for field in fields(Rule)}),
    )
