"""A personal model's file: a numpy archive of plain arrays, one of which is JSON text.

It may come from anywhere, so nothing in it is believed until it has been checked. The layout is
in docs/reference/retraining.md.
"""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.models.media import MEDIA
from genredesk.models.personal import format1
from genredesk.models.personal.layer import Layer, PersonalStacker
from genredesk.models.personal.local_regression import Decided
from genredesk.models.personal.model import (
    MOST_EXAMPLES,
    About,
    Examples,
    NamedGenre,
    PersonalModel,
)
from genredesk.models.reference_set import AXES, Embeddings, ReferenceSet
from genredesk.models.storage import State, nest
from genredesk.paths import display_path

FORMAT_VERSION = 2
MOST_BYTES = 128 << 20  # unpacked; the most examples of every medium make a third of this
MOST_GENRES = 2000
_MOST_FEATURE_BYTES = 1 << 20  # of one example, unpacked
_LARGEST_NUMBER = 1e6

_Arrays = Mapping[str, NDArray[Any]]


def to_bytes(model: PersonalModel) -> bytes:
    lists = ("medium", "labels", "groups", "titles", "signatures", "embedded_by")
    text = {
        "format": FORMAT_VERSION,
        "about": asdict(model.about),
        "examples": [{name: getattr(one, name) for name in lists} for one in model.examples],
        "layers": {
            medium: {
                "classes": layer.classes,
                "groups": layer.decided.groups,
                "titles": model.titles[medium],
                "points_only": layer.decided.points_only,
            }
            for medium, layer in model.layers.items()
        },
    }
    arrays = nest(
        {f"examples/{one.medium}": _example_arrays(one) for one in model.examples}
        | {f"layers/{medium}": _layer_arrays(layer) for medium, layer in model.layers.items()}
    )
    file = BytesIO()
    encoded = np.frombuffer(json.dumps(text).encode(), np.uint8)
    np.savez_compressed(file, allow_pickle=False, text=encoded, **arrays)
    return file.getvalue()


def read_about(path: Path) -> About:
    with _opened(path) as (text, _):
        return _about(text["about"])


def read_examples(path: Path) -> list[Examples]:
    with _opened(path) as (text, arrays):
        known = {genre.slug for genre in _about(text["about"]).genres}
        examples = [_examples(lists, arrays, known) for lists in text["examples"]]
        _require(0 < len(examples) == len({one.medium for one in examples}), "examples are missing")
        return examples


def read_layers(
    path: Path, reference_set: Callable[[str], ReferenceSet]
) -> tuple[dict[str, Layer], dict[str, list[str]]]:
    """The layers and their titles, by medium, for the bundled model that `read_about` names."""
    with _opened(path) as (text, arrays):
        taxonomy, layers, titles = _about(text["about"]).taxonomy, {}, {}
        for medium, lists in text["layers"].items():
            _require(medium in MEDIA, "an unknown medium")
            classes, groups, titles[medium] = (
                _texts(lists[name]) for name in ("classes", "groups", "titles")
            )
            _require(all(slug in taxonomy for slug in classes), "an unknown genre")
            _require(len(groups) == len(titles[medium]) > 0, "examples are missing")
            layer = layers[medium] = _layer(arrays, medium, classes, groups, reference_set(medium))
            layer.decided = layer.decided._replace(points_only=bool(lists["points_only"]))
        return layers, titles


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turns whatever a bad model file makes go wrong into an error that names it."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or "cannot be read"
        raise GenreDeskError(f"{display_path(path)}: {cause}") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
        *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
    ) as error:
        cause = f"is damaged, or is not a personal model ({error})"
        raise GenreDeskError(f"{display_path(path)}: {cause}") from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], _Arrays]]:
    name = display_path(path)
    with refusing_damage(path):
        with zipfile.ZipFile(path) as listing:
            if sum(entry.file_size for entry in listing.infolist()) > MOST_BYTES:
                raise GenreDeskError(f"{name}: holds more than {MOST_BYTES >> 20} MB of model")
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            text = json.loads(archive["text"].tobytes())
            if text["format"] > FORMAT_VERSION:
                raise GenreDeskError(f"{name}: comes from a newer GenreDesk. Update to open it")
            yield format1.upgraded(text, archive) if text["format"] == 1 else (text, archive)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _texts(values: Any) -> list[str]:
    _require(isinstance(values, list) and all(isinstance(v, str) for v in values), "not text")
    return list(values)


def _checked(arrays: _Arrays, prefix: str, shapes: Mapping[str, tuple[int, ...]]) -> State:
    found = {name: arrays[f"{prefix}/{name}"] for name in shapes}
    for name, array in found.items():
        is_right = array.shape == shapes[name] and array.dtype.kind in "if"
        _require(is_right, f"{name} of the wrong shape")
        _require((np.abs(array) < _LARGEST_NUMBER).all(), f"{name} out of range")
        if name in ("probabilities", "targets"):
            _require(array.min() >= 0 and np.allclose(array.sum(1), 1, atol=0.01), f"odd {name}")
    return found


def _about(given: dict[str, Any]) -> About:
    genres = [NamedGenre(*_texts(genre)) for genre in given["genres"]]
    _require(len(genres) <= MOST_GENRES, f"more than {MOST_GENRES:,} genres")
    _require(all(genre.slug and "," not in genre.slug for genre in genres), "a stray genre")
    about = About(
        float(given["created"]),
        str(given["bundled"]),
        bool(given["encoder"]),
        int(given["examples"]),
        float(given["accuracy"]),
        genres,
        _texts(given["novel"]),
        bool(given["imported"]),
    )
    _require(0 <= about.accuracy <= 1 and 0 <= about.created < 1e10, "impossible figures")
    return about


def _example_arrays(examples: Examples) -> State:
    return examples.embeddings._asdict() | {
        "features": np.frombuffer(b"".join(examples.features), np.uint8),
        "sizes": np.array([*map(len, examples.features)], np.int32),
    }


def _examples(lists: dict[str, Any], arrays: _Arrays, known: set[str]) -> Examples:
    medium, labels = lists["medium"], [tuple(_texts(one)) for one in lists["labels"]]
    groups, titles, signatures = (
        _texts(lists[name]) for name in ("groups", "titles", "signatures")
    )
    count, prefix = len(labels), f"examples/{medium}"
    _require(medium in MEDIA, "an unknown medium")
    _require(count == len(groups) == len(titles) == len(signatures) > 0, "examples are missing")
    _require(count <= MOST_EXAMPLES, f"more than {MOST_EXAMPLES:,} examples of one medium")
    _require(all(one and known.issuperset(one) for one in labels), "an unknown genre")
    width = arrays[f"{prefix}/probabilities"].shape[-1]
    shapes = {"probabilities": (count, width), "points": (count, AXES), "sizes": (count,)}
    found = _checked(arrays, prefix, shapes)
    stream = BytesIO(arrays[f"{prefix}/features"].tobytes())
    features = [stream.read(max(size, 0)) for size in found["sizes"].tolist()]
    for packed in filter(None, features):
        unpacking = zlib.decompressobj()
        unpacking.decompress(packed, _MOST_FEATURE_BYTES)
        _require(unpacking.eof, "features that are cut short or too large")
    embeddings = Embeddings(found["probabilities"], found["points"].astype(np.int8))
    embedded_by = str(lists["embedded_by"])
    return Examples(medium, labels, groups, titles, features, signatures, embeddings, embedded_by)


def _layer_arrays(layer: Layer) -> State:
    fitted = {"coefficients": layer.coefficients, "mean": layer.mean} | vars(layer.stacker)
    return layer.decided.embeddings._asdict() | {"targets": layer.decided.targets} | fitted


def _layer(
    arrays: _Arrays, medium: str, classes: list[str], groups: list[str], reference: ReferenceSet
) -> Layer:
    count, known = len(groups), len(reference.classes)
    shapes = {
        "probabilities": (count, known),
        "points": (count, AXES),
        "targets": (count, len(classes)),
        "coefficients": (len(reference.labels) + count, len(classes) + known),
        "mean": (len(classes) + known,),
        "usual_density": (),
        "most_gain": (),
        "weights": (3,),
    } | dict.fromkeys(("scales", "offsets", "slopes", "ceilings"), (len(classes) - known,))
    found = _checked(arrays, f"layers/{medium}", shapes)
    _require(found["usual_density"] > 0.01, "odd weights")
    embeddings = Embeddings(found["probabilities"], found["points"].astype(np.int8))
    return Layer(
        classes,
        Decided(embeddings, found["targets"], groups, np.ones(count)),
        found["coefficients"],
        found["mean"],
        PersonalStacker(**{field.name: found[field.name] for field in fields(PersonalStacker)}),
    )
