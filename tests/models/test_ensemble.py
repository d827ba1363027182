import numpy as np
import pytest

from genredesk.errors import GenreDeskError
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example, splits
from genredesk.models.medium_model import predict_batch
from genredesk.models.members import Lesson
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.linear import LinearMember
from genredesk.models.members.ridge import fit_ridge
from genredesk.models.prediction import Prediction
from genredesk.models.storage import load_state, save_state
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training import metrics
from genredesk.training.evaluate import cross_validate, report

LABELS = ["bop", "bossa", "pop", "rock", "academic"]


def small_ensemble():
    return Ensemble(
        {
            "points": KernelMember("shape", "point", lambda piece: piece["point"]),
            "words": LinearMember(
                "words", "words", lambda piece: np.unique(piece["words"], return_counts=True)
            ),
        }
    )


def examples(signal, count=600):
    """Pieces of one group are almost the same, whatever `signal` says of their genre."""
    random = np.random.default_rng(0)
    groups = random.normal(size=(count // 4, 8))
    made = []
    for group in np.arange(count) % len(groups):
        place = group % len(LABELS)
        point = groups[group] + signal * np.eye(8)[place] + random.normal(size=8) / 10
        words = np.append(random.integers(0, 30, 12), [30 + place] * (signal > 2))
        made.append(Example({"point": point, "words": words}, LABELS[place], str(group)))
    return made


def test_held_out_scores_are_those_of_a_model_refitted_without_the_group_and_its_tunes():
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(12, 5)), random.random((12, 3)).astype(np.float32)
    taught = [Example({}, "pop", str(i // 3), tune="same" * (i in (0, 7))) for i in range(12)]
    similarity = (points @ points.T).astype(np.float32)
    _, held_out = fit_ridge(similarity.copy(), Lesson(taught, targets, np.ones(12, "f")), 0.5, 0)
    rest = [3, 4, 5, 6, 8, 9, 10, 11]
    refitted = np.linalg.solve(
        similarity[np.ix_(rest, rest)] + 0.5 * np.eye(8), (targets - targets.mean(axis=0))[rest]
    )
    assert held_out[:3] == pytest.approx(similarity[:3, rest] @ refitted, abs=1e-4)


def test_no_group_or_tune_is_on_both_sides_of_a_split():
    pieces = [
        Example({}, "pop", f"g{i % 17}", tune=f"t{i % 41}", derived=i > 50) for i in range(60)
    ]
    tested = []
    for train, test in splits(pieces, 5):
        tested += test.tolist()
        for key in ("group", "tune"):
            assert {getattr(pieces[i], key) for i in train}.isdisjoint(
                getattr(pieces[i], key) for i in test
            )
    assert sorted(tested) == list(range(51))


@pytest.mark.parametrize(
    ("signal", "least", "most"), [(0, 0.1, 0.3), (1.5, 0.45, 0.8), (4, 0.97, 1)]
)
def test_confidence_matches_accuracy_on_unseen_groups(signal, least, most):
    pieces = examples(signal)
    outcomes = cross_validate(small_ensemble, pieces, splits(pieces, 3))
    accuracy = report(outcomes).figures["accuracy"]
    assert least <= accuracy <= most
    assert np.mean([p.confidence for _, p in outcomes]) == pytest.approx(accuracy, abs=0.12)


def test_a_saved_model_answers_alike_and_a_piece_may_lack_a_view(tmp_path):
    pieces = examples(4, 200)
    trained, loaded = small_ensemble(), small_ensemble()
    trained.fit(pieces)
    save_state(trained.state(), tmp_path / "model.npz")
    loaded.restore(load_state(tmp_path / "model.npz"))
    asked = [pieces[0].features, {"words": pieces[4].features["words"]}]
    both, words_only = answers = predict_batch(loaded, asked)
    assert answers == predict_batch(trained, asked)
    assert (both.genre, both.domain, set(both.votes)) == ("bop", "jazz", {"shape", "words"})
    assert (words_only.genre, set(words_only.votes)) == ("academic", {"words"})
    assert sum(words_only.probabilities.values()) == pytest.approx(1)


def test_a_model_file_holding_code_or_junk_is_refused(tmp_path):
    np.savez(tmp_path / "code.npz", versions=np.array([print], dtype=object))
    (tmp_path / "junk.npz").write_bytes(b"PK\x03\x04 and then nothing")
    for name in ("code.npz", "junk.npz"):
        with pytest.raises(GenreDeskError, match=f"{name}: not a readable model"):
            load_state(tmp_path / name)


@pytest.mark.parametrize(
    ("shares", "suggestion"),
    [((0.92, 0.05, 0.03), "bop"), ((0.55, 0.4, 0.05), "jazz"), ((0.4, 0.2, 0.4), None)],
)
def test_the_suggestion_is_the_genre_else_the_domain_else_nothing(shares, suggestion):
    probabilities = dict(zip(LABELS, shares, strict=False))
    assert Prediction.of(probabilities, bundled_taxonomy()).suggestion() == suggestion


def test_metrics():
    truth = ["a"] * 10 + ["b"] * 20 + ["rare"]
    guesses = ["a"] * 5 + ["b"] * 26
    assert metrics.accuracy(truth, guesses) == 25 / 31
    assert metrics.balanced_accuracy(truth, guesses) == 0.75
    confidences, right = [0.95, 0.95, 0.55, 0.55], [True, True, False, True]
    assert metrics.calibration_error(confidences, right) == pytest.approx(0.05)
    assert metrics.coverage(confidences, right, 0.9) == 0.5
