import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.models.examples import Example
from genredesk.models.numeric import softmax
from genredesk.models.personal.active_learning import doubt, question_order
from genredesk.models.personal.learning import MOST_FORGETTING, Labelled, learn
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.tree import Node, bundled_taxonomy

KNOWN = ["baroque", "bop", "pop", "rock"]
TAXONOMY = bundled_taxonomy().with_nodes(Node(s, s, "popular") for s in ("forro", "morna"))
CENTRES = dict(zip([*KNOWN, "forro", "morna"], np.eye(6, 200) * 6, strict=True))


def draw(labels, seed):
    """Pieces scattered round their genre's centre, and what a model of the KNOWN makes of them."""
    traits = np.array([CENTRES[label] for label in labels])
    traits += np.random.default_rng(seed).normal(size=traits.shape)
    return [{"traits": row} for row in traits], softmax(traits[:, : len(KNOWN)] * 0.8)


@pytest.fixture(scope="module")
def landmarks():
    labels = KNOWN * 60
    pieces, shares = draw(labels, 0)
    examples = [Example(piece, labels[row], str(row)) for row, piece in enumerate(pieces)]
    return ReferenceSet(**ReferenceSet.fit("score", KNOWN, examples, shares).state())


def taught(landmarks, kinds, labels=None, groups=None):
    embeddings = landmarks.embed("score", *draw(kinds, 1))
    groups = groups or [str(row) for row in range(len(kinds))]
    return learn(
        landmarks, Labelled(embeddings, [(one,) for one in labels or kinds], groups), TAXONOMY
    )


def recall(landmarks, layer, kind):
    shares = layer.shares(landmarks, landmarks.embed("score", *draw([kind] * 100, 2)))
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-4)
    return (shares.argmax(axis=1) == layer.answers.index(kind)).mean()


def test_portraits_survive_packing(landmarks):
    unpacked = Embeddings.unpack(landmarks.embeddings.pack())
    assert all(map(np.array_equal, unpacked, landmarks.embeddings))


def test_two_new_genres_are_told_apart_and_the_rest_are_kept(landmarks):
    layer = taught(landmarks, ["forro", "morna"] * 20).layer
    assert min(recall(landmarks, layer, kind) for kind in ("forro", "morna")) > 0.7
    assert min(recall(landmarks, layer, kind) for kind in KNOWN) > 0.9


def test_a_library_of_one_genre_does_not_crowd_out_the_others(landmarks):
    layer = taught(landmarks, ["rock"] * 200).layer
    assert min(recall(landmarks, layer, kind) for kind in KNOWN) > 0.9


def test_labels_that_mean_nothing_do_little_harm(landmarks):
    labels = np.random.default_rng(0).choice(KNOWN, 100).tolist()
    layer = taught(landmarks, KNOWN * 25, labels).layer
    assert np.mean([recall(landmarks, layer, kind) for kind in KNOWN]) > 1 - MOST_FORGETTING - 0.03


def test_a_layer_can_be_asked_as_if_it_had_never_met_a_group(landmarks):
    groups = [str(row // 3) for row in range(30)]
    layer, held_out, _ = taught(landmarks, ["forro"] * 15 + ["rock"] * 15, groups=groups)
    assert layer.unseen_shares(landmarks, layer.decided.embeddings, groups) == pytest.approx(
        held_out, abs=1e-3
    )
    strangers = landmarks.embed("score", *draw(["forro", "bop"], 3))
    assert layer.unseen_shares(landmarks, strangers, ["x", "y"]) == pytest.approx(
        layer.shares(landmarks, strangers), abs=1e-3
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
