import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.models.examples import Example
from genredesk.models.numeric import softmax
from genredesk.models.personal.active_learning import doubt, question_order
from genredesk.models.personal.embedding_map import EmbeddingMap
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.tree import bundled_taxonomy

KNOWN = ["baroque", "bop", "pop", "rock"]
STATE = GenreState.of(
    bundled_taxonomy(), [GenreEdit(s, s, None, "popular", None, True) for s in ("forro", "morna")]
)
CENTRES = dict(zip([*KNOWN, "forro", "morna"], np.eye(6, 200) * 6, strict=True))


def draw(labels, seed):
    """Pieces scattered round their genre's centre, and what a model of the KNOWN makes of them."""
    traits = np.array([CENTRES[label] for label in labels])
    traits += np.random.default_rng(seed).normal(size=traits.shape)
    return [{"traits": row} for row in traits], softmax(traits[:, : len(KNOWN)] * 0.8)


@pytest.fixture(scope="module")
def reference():
    labels = KNOWN * 60
    pieces, shares = draw(labels, 0)
    examples = [Example(piece, labels[row], str(row)) for row, piece in enumerate(pieces)]
    return ReferenceSet(**ReferenceSet.fit("score", KNOWN, examples, shares).state())


def taught(reference, kinds, labels=None, groups=None):
    embeddings = reference.embed("score", *draw(kinds, 1))
    groups = groups or [str(row) for row in range(len(kinds))]
    return learn(
        reference, Labelled(embeddings, [(one,) for one in labels or kinds], groups), STATE
    )


def recall(reference, layer, kind):
    shares = layer.probabilities(reference, reference.embed("score", *draw([kind] * 100, 2)))
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-4)
    return (shares.argmax(axis=1) == layer.classes.index(kind)).mean()


def test_embeddings_survive_packing(reference):
    unpacked = Embeddings.unpack(reference.embeddings.pack())
    assert all(map(np.array_equal, unpacked, reference.embeddings))


def test_two_new_genres_are_told_apart_and_the_rest_are_kept(reference):
    layer = taught(reference, ["forro", "morna"] * 20).layer
    assert min(recall(reference, layer, kind) for kind in ("forro", "morna")) > 0.7
    assert min(recall(reference, layer, kind) for kind in KNOWN) > 0.9


def test_new_genres_unsettle_few_sure_pieces(reference):
    layer = taught(reference, ["forro", "morna"] * 30).layer
    known = reference.embed("score", *draw(KNOWN * 100, 2))
    was_sure = known.probabilities.max(axis=1) >= 0.9
    assert (layer.probabilities(reference, known)[was_sure].max(axis=1) >= 0.9).mean() > 0.95


def test_a_label_is_shared_among_the_classes_merged_into_it(reference):
    state = GenreState.of(bundled_taxonomy(), [GenreEdit("pop", "Pop", None, "", "rock", True)])
    embeddings = reference.embed("score", *draw(["pop"] * 5, 1))
    layer = learn(reference, Labelled(embeddings, [("rock",)] * 5, "abcde"), state).layer
    assert layer.classes == KNOWN
    assert layer.decided.targets[:, KNOWN.index("pop")].min() > 0.5


def test_a_map_carries_embeddings_to_another_model(reference):
    pieces, probabilities = draw(KNOWN * 150, 4)
    measured = np.array([piece["traits"] for piece in pieces], np.float32)
    new = reference.embed("score", pieces, probabilities)
    turned = np.linalg.qr(np.random.default_rng(0).normal(size=(160, 160)))[0]
    old = Embeddings(probabilities[:, ::-1], np.rint(new.points @ turned).astype(np.int8))
    found = EmbeddingMap.fit(old, "score", measured, probabilities, KNOWN).apply(old, reference)
    assert np.corrcoef(found.points.ravel(), new.points.ravel())[0, 1] > 0.9
    assert (found.probabilities.argmax(axis=1) == probabilities.argmax(axis=1)).all()


def test_by_points_alone_a_genre_is_found_though_its_examples_probabilities_are_wrong(reference):
    examples = reference.embed("score", *draw(["forro"] * 30, 1))
    wrong = examples._replace(probabilities=np.eye(4, dtype=np.float32)[[0] * 30])
    labelled = Labelled(wrong, [("forro",)] * 30, [*map(str, range(30))])
    found = [
        recall(reference, learn(reference, labelled, STATE, way).layer, "forro")
        for way in (False, True)
    ]
    assert found[0] < 0.7 < found[1]


def test_a_library_of_one_genre_does_not_crowd_out_the_others(reference):
    layer = taught(reference, ["rock"] * 200).layer
    assert min(recall(reference, layer, kind) for kind in KNOWN) > 0.9


def test_labels_that_mean_nothing_do_little_harm(reference):
    labels = np.random.default_rng(0).choice(KNOWN, 100).tolist()
    layer = taught(reference, KNOWN * 25, labels).layer
    assert np.mean([recall(reference, layer, kind) for kind in KNOWN]) > 0.89


def test_a_layer_can_be_asked_as_if_it_had_never_met_a_group(reference):
    groups = [str(row // 3) for row in range(30)]
    layer, held_out = taught(reference, ["forro"] * 15 + ["rock"] * 15, groups=groups)
    assert layer.held_out_probabilities(
        reference, layer.decided.embeddings, groups
    ) == pytest.approx(held_out, abs=1e-3)
    strangers = reference.embed("score", *draw(["forro", "bop"], 3))
    assert layer.held_out_probabilities(reference, strangers, ["x", "y"]) == pytest.approx(
        layer.probabilities(reference, strangers), abs=1e-3
    )


def test_doubt_is_about_the_best_two():
    assert [doubt(shares) for shares in ([1], [0.25, 0.5, 0.25], [0.5, 0.5])] == [0, 0.75, 1]


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from("abcdef"))))
def test_every_piece_is_asked_once_and_no_group_twice_running_while_others_wait(pieces):
    groups = [group for _, group in pieces]
    order = question_order([doubt for doubt, _ in pieces], groups)
    assert sorted(order) == list(range(len(pieces)))
    asked = [groups[row] for row in order]
    for turn in range(1, len(asked)):
        assert asked[turn] != asked[turn - 1] or len(set(asked[turn:])) == 1


def test_a_genre_is_found_from_examples_whose_probabilities_are_not_known(reference):
    pieces, _ = draw(["forro"] * 20, 1)
    wrong = np.eye(len(KNOWN))[[0] * 20]
    labelled = Labelled(reference.embed("score", pieces, wrong), [("forro",)] * 20, [*range(20)])
    layer = learn(reference, labelled, STATE, points_only=True).layer
    assert recall(reference, layer, "forro") > 0.7
    assert min(recall(reference, layer, kind) for kind in KNOWN) > 0.85
