"""The answers a model was taught, arranged under their domains."""

from collections.abc import Iterable, Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.taxonomy.tree import bundled_taxonomy


class Hierarchy:
    """Members score a column for each answer, followed by a column for each domain."""

    def __init__(self, labels: Iterable[str]) -> None:
        taxonomy = bundled_taxonomy()
        taught = set(labels)
        self.domains = [d for d in taxonomy.domains if d in map(taxonomy.domain_of, taught)]
        # A domain none of whose genres was taught is an answer itself.
        self.children = {
            domain: [genre for genre in taxonomy.genres_of(domain) if genre in taught] or [domain]
            for domain in self.domains
        }
        self.classes = [answer for answers in self.children.values() for answer in answers]
        self.membership = np.array(
            [[answer in self.children[d] for d in self.domains] for answer in self.classes],
            dtype=np.float32,
        )
        self.columns = [np.flatnonzero(inside) for inside in self.membership.T]

    def targets(self, labels: Sequence[str]) -> Floats:
        """What members learn. A label that is only a domain is shared among its genres."""
        rows = {
            label: np.isin(self.classes, self.children.get(label, [label])) for label in set(labels)
        }
        shares = np.array([rows[label] for label in labels], dtype=np.float32)
        shares /= shares.sum(axis=1, keepdims=True)
        return np.hstack([shares, shares @ self.membership])
