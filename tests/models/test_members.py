import numpy as np
import pytest

from genredesk.models.examples import Example, splits
from genredesk.models.members import TrainingSet
from genredesk.models.members.network import NetworkMember
from genredesk.models.members.trees import TreesMember


def point(piece):
    return piece["point"]


MEMBERS = {
    "network": lambda: NetworkMember("shape", "point", point, units=(32, 16), epochs=150),
    "trees": lambda: TreesMember("shape", "point", point),
}


@pytest.fixture(scope="module", params=MEMBERS)
def exclusive_or(request):
    """No linear model can learn it, and the third measurement is noise."""
    points = np.random.default_rng(0).normal(size=(2000, 3)).astype(np.float32)
    labels = (points[:, 0] * points[:, 1] > 0).astype(int)
    examples = [Example({"point": one}, "pop", str(i)) for i, one in enumerate(points)]
    targets, weights = np.eye(2, dtype=np.float32)[labels], np.ones(len(points), np.float32)
    training = TrainingSet(examples, targets, weights, [*splits(examples, 2)])
    trained = MEMBERS[request.param]()
    return training, trained, trained.fit(training), MEMBERS[request.param]


def test_it_learns_an_interaction_in_every_fold(exclusive_or):
    training, _, held_out, _ = exclusive_or
    for fold, scores in zip(training.folds, held_out, strict=True):
        assert np.mean(scores.argmax(axis=1) == training.targets[fold.test].argmax(axis=1)) > 0.9


def test_a_restored_member_scores_alike_in_a_batch_of_any_size(exclusive_or):
    training, trained, _, new = exclusive_or
    loaded, pieces = new(), [example.features for example in training.examples[:19]]
    loaded.restore(trained.state())
    assert (loaded.scores(pieces) == trained.scores(pieces)).all()
    alone = np.vstack([loaded.scores([piece]) for piece in pieces])
    assert alone == pytest.approx(trained.scores(pieces), abs=1e-5)
