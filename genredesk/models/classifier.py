"""A whole model: one model for each medium, and one answer from all that a piece offers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from genredesk.array_types import Floats
from genredesk.errors import GenreDeskError
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.fusion import fuse
from genredesk.models.hierarchy import saved_taxonomy
from genredesk.models.media import MEDIA, not_superseded
from genredesk.models.medium_model import MediumModel, predict_batch
from genredesk.models.prediction import Embedding, Prediction, Vote
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.models.storage import State, fingerprint, load_state, medium_file, unnest
from genredesk.paths import RESOURCES, display_path
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy


class Classifier:
    """Loads each medium's model from `folder` when a piece first needs it."""

    def __init__(self, folder: Path, method: str = "best") -> None:
        self.method = method
        files = {name: medium_file(folder, method, name) for name in MEDIA}
        self._files = {name: path for name, path in files.items() if path.is_file()}
        if not self._files:
            raise GenreDeskError(f"{display_path(folder)}: holds no model of the {method} method")
        self.taxonomy = _taxonomy_of(folder, list(self._files.values()))
        self._ensembles: dict[str, Ensemble] = {}
        self._baselines: dict[str, MediumModel] = {}
        self._reference_sets: dict[str, ReferenceSet] = {}

    @property
    def version(self) -> str:
        return self.base_version

    @cached_property
    def base_version(self) -> str:
        """Names the model files, without any personal model over them."""
        return f"{self.method}-{fingerprint(list(self._files.values()))}"

    def ensemble(self, medium: str) -> Ensemble:
        """The medium's model under the `best` method."""
        if medium not in self._ensembles:
            ensemble = MEDIA[medium].code().ensemble()
            ensemble.restore(self._load(medium))
            self._ensembles[medium] = ensemble
        return self._ensembles[medium]

    def medium_model(self, medium: str) -> MediumModel:
        if self.method == "best":
            return self.ensemble(medium)
        if medium not in self._baselines:
            if (baseline := MEDIA[medium].new_model(self.method)) is None:
                raise GenreDeskError(f"{display_path(self._files[medium])}: not a known model")
            baseline.restore(self._load(medium))
            self._baselines[medium] = baseline
        return self._baselines[medium]

    def reference_set(self, medium: str) -> ReferenceSet:
        if medium not in self._reference_sets:
            self._load(medium, only="landmarks/")
        return self._reference_sets[medium]

    def media_of(self, piece: Features) -> list[str]:
        """The media that will classify the piece, in order of priority."""
        offered = (name for name in self._files if MEDIA[name].requires in piece)
        return not_superseded([name for name in offered if self.medium_model(name).accepts(piece)])

    def predict(self, pieces: Sequence[Features]) -> list[Prediction]:
        by_medium: list[dict[str, Prediction]] = [{} for _ in pieces]
        media = [self.media_of(piece) for piece in pieces]
        for name in self._files:
            if rows := [row for row, names in enumerate(media) if name in names]:
                batch = predict_batch(self.medium_model(name), [pieces[row] for row in rows])
                for row, prediction in zip(rows, batch, strict=True):
                    by_medium[row][name] = prediction
        predictions = [self._fused(several) for several in by_medium]
        for name, reference_set in self._reference_sets.items():
            if rows := [row for row, names in enumerate(media) if names[:1] == [name]]:
                probabilities = np.array([[*predictions[r].by_node.values()] for r in rows])
                embeddings = reference_set.embed(name, [pieces[r] for r in rows], probabilities)
                for row, packed in zip(rows, embeddings.pack(), strict=True):
                    embedding = Embedding(self.base_version, name, packed)
                    predictions[row] = replace(predictions[row], embedding=embedding)
        return predictions

    def predict_from_embeddings(
        self, pieces: Sequence[tuple[Embedding, dict[str, Vote]]]
    ) -> list[Prediction]:
        """What `predict` gives, from the embeddings and votes of earlier predictions alone."""
        predictions = [Prediction()] * len(pieces)
        for medium in {embedding.medium for embedding, _ in pieces}:
            rows = [row for row, (embedding, _) in enumerate(pieces) if embedding.medium == medium]
            embeddings = Embeddings.unpack([pieces[row][0].packed for row in rows])
            classes, batch = self.probabilities(medium, embeddings)
            for row, values in zip(rows, batch.tolist(), strict=True):
                probabilities = dict(zip(classes, values, strict=True))
                predictions[row] = Prediction.of(probabilities, self.taxonomy, pieces[row][1])
        return predictions

    def probabilities(self, medium: str, embeddings: Embeddings) -> tuple[list[str], Floats]:
        """The classes, and each piece's probabilities for them: (pieces, classes)."""
        return self.reference_set(medium).classes, embeddings.probabilities

    def _load(self, name: str, only: str = "") -> State:
        state = load_state(self._files[name], only)
        if arrays := unnest(state, "landmarks"):
            self._reference_sets[name] = ReferenceSet(**arrays)
        return state

    def _fused(self, by_medium: dict[str, Prediction]) -> Prediction:
        if len(by_medium) <= 1:
            return next(iter(by_medium.values()), Prediction())
        return fuse(by_medium, self.taxonomy)


def _taxonomy_of(folder: Path, files: list[Path]) -> Taxonomy:
    """The bundled taxonomy may gain a genre or a name without its models being trained again."""
    if folder.is_relative_to(RESOURCES):
        return bundled_taxonomy()
    try:
        first, *others = {saved_taxonomy(load_state(file, "taxonomy")): None for file in files}
        return first.with_nodes(node for other in others for node in other.nodes.values())
    except (KeyError, ValueError, TypeError) as error:
        raise GenreDeskError(f"{display_path(folder)}: no usable taxonomy ({error})") from error
