"""Fits a personal model's layers to the present bundled model, from its examples alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from genredesk.features.storage import unpack
from genredesk.features.versions import current_signatures
from genredesk.models.classifier import Classifier
from genredesk.models.media import MEDIA
from genredesk.models.personal.embedding_map import maps_from
from genredesk.models.personal.layer import Layer
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.personal.model import MOST_EXAMPLES, Examples
from genredesk.models.reference_set import Embeddings
from genredesk.taxonomy.genre_state import GenreState

_BATCH = 256


class _Row(NamedTuple):
    packed: bytes
    labels: tuple[str, ...]
    group: str
    title: str
    is_mapped: bool


def has_features(examples: Sequence[Examples]) -> bool:
    """Whether a rebuilt model would be as good as one learned from the pieces themselves."""
    return all(current_signatures().issuperset(one.signatures) for one in examples)


def rebuild(
    examples: Sequence[Examples], bundled: Classifier, state: GenreState
) -> tuple[dict[str, Layer], dict[str, list[str]]]:
    """The layers and their titles, by medium: none, if no example can be embedded."""
    rows: dict[str, list[_Row]] = defaultdict(list)
    for some in examples:
        for place, medium, packed, is_mapped in _embedded(some, bundled):
            labels = [
                now for one in some.labels[place] if (now := state.current(one)) in state.taxonomy
            ]
            if labels:
                narrowest = tuple(state.taxonomy.narrowest(labels))
                rows[medium].append(
                    _Row(packed, narrowest, some.groups[place], some.titles[place], is_mapped)
                )
    layers, titles = {}, {}
    for medium, found in rows.items():
        embedded, all_labels, groups, names, mapped = zip(*found[:MOST_EXAMPLES], strict=True)
        labelled = Labelled(Embeddings.unpack(embedded), all_labels, groups)
        # A map gives points closely, but cannot know what the new model has newly learned.
        layers[medium] = learn(bundled.reference_set(medium), labelled, state, any(mapped)).layer
        titles[medium] = list(names)
    return layers, titles


def _embedded(examples: Examples, bundled: Classifier) -> Iterator[tuple[int, str, bytes, bool]]:
    """Each example's place, a medium, its embedding in it, and whether a map gave that.

    An example that the encoder heard is given for both models of sound, since the library that
    it goes to may have either.
    """
    is_current = np.isin(examples.signatures, [*current_signatures()])
    current, outdated = np.flatnonzero(is_current).tolist(), np.flatnonzero(~is_current)
    medium = MEDIA[examples.medium]
    for start in range(0, len(current), _BATCH):
        places = current[start : start + _BATCH]
        pieces = [unpack(examples.features[place]) for place in places]
        if medium.supersedes:
            places = places * 2
            pieces += [{k: v for k, v in one.items() if k != medium.requires} for one in pieces]
        for place, prediction in zip(places, bundled.predict(pieces), strict=True):
            if embedding := prediction.embedding:
                if not np.isfinite(prediction.confidence):
                    raise ValueError("features out of range")
                yield place, embedding.medium, embedding.packed, False
    old = examples.embeddings.take(outdated)
    if examples.embedded_by == bundled.base_version:
        mapped = {examples.medium: old}
    else:
        maps = maps_from(examples.embedded_by, examples.medium)
        mapped = {name: one.apply(old, bundled.reference_set(name)) for name, one in maps.items()}
    for name, embeddings in mapped.items():
        for place, packed in zip(outdated.tolist(), embeddings.pack(), strict=True):
            yield place, name, packed, embeddings is not old
