import numpy as np
import pytest

from genredesk.models.examples import Example, splits
from genredesk.models.members import TrainingSet
from genredesk.models.members.network import NetworkMember


def member():
    return NetworkMember("shape", "point", lambda piece: piece["point"], units=64, epochs=500)


@pytest.fixture(scope="module")
def exclusive_or():
    """No linear model can learn it, and the third measurement is noise."""
    points = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    labels = (points[:, 0] * points[:, 1] > 0).astype(int)
    examples = [Example({"point": point}, "pop", str(i)) for i, point in enumerate(points)]
    targets, weights = np.eye(2, dtype=np.float32)[labels], np.ones(400, np.float32)
    training, trained = TrainingSet(examples, targets, weights, [*splits(examples, 2)]), member()
    return training, trained, trained.fit(training)


def test_it_learns_an_interaction_in_every_fold(exclusive_or):
    training, _, held_out = exclusive_or
    for fold, scores in zip(training.folds, held_out, strict=True):
        assert np.mean(scores.argmax(axis=1) == training.targets[fold.test].argmax(axis=1)) > 0.9


def test_a_restored_network_scores_alike_and_credits_the_telling_inputs(exclusive_or):
    _, trained, _ = exclusive_or
    loaded, piece = member(), {"point": np.ones(3, np.float32)}
    loaded.restore(trained.state())
    assert (loaded.scores([piece]) == trained.scores([piece])).all()
    first, second, noise = loaded.contributions(piece, np.array([-1, 1])).weights
    assert first + second > 3 * abs(noise)
