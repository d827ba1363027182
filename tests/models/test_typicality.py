import numpy as np

from genredesk.models.hierarchy import Hierarchy
from genredesk.models.typicality import Typicality
from genredesk.taxonomy.tree import bundled_taxonomy

EVERYONE, BOP, TWIN, JAZZ, RARE = range(5)


def fitted():
    labels = np.repeat(["bop", "bossa", "pop", "rock"], 40)
    bop, jazz = labels == "bop", np.isin(labels, ["bop", "bossa"])
    often = np.arange(160) % 4 > 0
    facts = np.array([labels != "", bop & often, bop, jazz, np.arange(160) < 3]).T
    hierarchy = Hierarchy.taught(labels.tolist(), bundled_taxonomy())
    return Typicality.fit(hierarchy, labels.tolist(), facts, np.ones((160, 1), bool))


def test_a_fact_is_typical_if_many_of_the_genre_have_it_and_few_others():
    table = fitted()
    assert np.flatnonzero(table.weights("bop")).tolist() == [BOP, TWIN, JAZZ]
    assert np.flatnonzero(table.weights("bossa")).tolist() == [JAZZ]
    assert table.weights("jazz").argmax() == JAZZ
    assert np.flatnonzero(table.objections("pop")).tolist() == [BOP, TWIN, JAZZ]


def test_facts_that_go_together_are_twins():
    assert fitted().has_twin(BOP, [RARE, TWIN])
    assert not fitted().has_twin(BOP, [EVERYONE, RARE])
