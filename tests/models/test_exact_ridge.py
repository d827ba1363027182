import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from genredesk.errors import GenreDeskError
from genredesk.models.members.exact_ridge import fit_exact_ridge


def test_held_out_predictions_are_those_of_a_model_refitted_without_the_group():
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(12, 5)), random.random((12, 3))
    weights = random.uniform(0.5, 2, 12)
    similarity = (points @ points.T).astype(np.float32)
    _, held_out = fit_exact_ridge(similarity, targets, weights, np.arange(12) // 3, 0.5)
    centred = targets - np.average(targets, axis=0, weights=weights)
    oracle = KernelRidge(alpha=0.5).fit(points[3:], centred[3:], weights[3:])
    assert held_out[:3] == pytest.approx(oracle.predict(points[:3]), abs=1e-4)


def test_a_matrix_that_is_not_positive_definite_is_an_error():
    similarity = np.array([[1, 5], [5, 1]], np.float32)
    with pytest.raises(GenreDeskError, match="no solvable model"):
        fit_exact_ridge(similarity, np.eye(2), np.ones(2), "ab", 0.1)
