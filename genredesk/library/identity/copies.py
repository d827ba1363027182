"""Groups the pieces whose music is in the library more than once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from genredesk.features.fingerprint.compare import candidate_pairs
from genredesk.library.catalogue.availability import look_again
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.identity.music import are_copies, stored_music

_PAGE = 2000  # pairs

# SQL: the piece `p` and at least one copy of it are both within reach.
HAS_COPIES = (
    "(p.copy_group NOTNULL AND NOT p.offline AND EXISTS (SELECT 1 FROM pieces c"
    " WHERE c.copy_group = p.copy_group AND c.id != p.id AND NOT +c.removed AND NOT +c.offline))"
)


def copies_of(library: Library, ids: Ids) -> NDArray[np.int64]:
    """These pieces and all their copies that are within reach."""
    return library.ids(
        "SELECT value AS id FROM json_each(?1) UNION SELECT id FROM pieces WHERE copy_group IN"
        " (SELECT copy_group FROM json_each(?1) CROSS JOIN pieces p ON p.id = value)"
        " AND NOT removed AND NOT offline",
        [id_list(ids)],
    )


def decisions_of(library: Library, ids: Ids) -> set[tuple[str, ...]]:
    """The different decisions among these pieces. That of an undecided one is empty."""
    rows = library.rows(f"SELECT DISTINCT genres FROM decisions WHERE id {IN_IDS}", [id_list(ids)])
    return {split_slugs(genres) for (genres,) in rows}


def group_copies(library: Library, checkpoint: Callable[[], object] = lambda: None) -> None:
    """Compares each new fingerprint with the few that share its keys, in O(n log n) all told."""
    if not library.value("SELECT 1 FROM fingerprints WHERE NOT is_compared LIMIT 1"):
        return
    rows = library.rows("SELECT id, keys, is_compared FROM fingerprints")
    rows.sort(key=lambda row: not row[2])
    first_new = sum(is_compared for _, _, is_compared in rows)
    ids = np.array([id for id, _, _ in rows])
    pairs = ids[candidate_pairs([keys for _, keys, _ in rows], first_new)]
    groups = _Groups()
    for start in range(0, len(pairs), _PAGE):
        checkpoint()
        page = pairs[start : start + _PAGE]
        music = stored_music(library, f"p.id {IN_IDS}", id_list(np.unique(page)))
        for one, other in page.tolist():
            is_joined = groups.root(one) == groups.root(other)
            if not is_joined and are_copies(music[one], music[other]):
                groups.join(one, other)
    with library.transaction():
        _store(library, groups, id_list(ids[first_new:]))
    # A piece that turns up edited or re-encoded may have left its old place unseen.
    look_again(library, [id for id in ids[:first_new].tolist() if id in groups.parents])


class _Groups:
    """Disjoint sets of piece ids, and of stored groups, whose numbers are negated."""

    def __init__(self) -> None:
        self.parents: dict[int, int] = {}

    def root(self, member: int) -> int:
        while (parent := self.parents.get(member, member)) != member:
            self.parents[member] = member = self.parents[parent]
        return member

    def join(self, one: int, other: int) -> None:
        lower, higher = sorted([self.root(one), self.root(other)])
        self.parents[lower] = self.parents[higher] = lower


def _store(library: Library, groups: _Groups, new: str) -> None:
    library.execute(
        f"UPDATE pieces SET copy_group = NULL WHERE copy_group NOTNULL AND id {IN_IDS}", [new]
    )
    library.execute(f"UPDATE fingerprints SET is_compared = 1 WHERE id {IN_IDS}", [new])
    for id, group in library.rows(
        "SELECT id, copy_group FROM pieces WHERE copy_group IN"
        f" (SELECT copy_group FROM pieces WHERE id {IN_IDS})",
        [id_list(groups.parents)],
    ):
        groups.join(id, -group)
    last = library.value("SELECT max(copy_group) FROM pieces WHERE copy_group NOTNULL") or 0
    numbers: dict[int, int] = {}
    library.execute_many(
        "UPDATE pieces SET copy_group = ? WHERE id = ?",
        [
            (numbers.setdefault(groups.root(id), last + 1 + len(numbers)), id)
            for id in list(groups.parents)
            if id > 0
        ],
    )
