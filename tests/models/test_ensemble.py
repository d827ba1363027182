from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, balanced_accuracy_score, precision_recall_curve
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

from genredesk.errors import GenreDeskError
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example, source_splits, splits
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.medium_model import predict_batch
from genredesk.models.members import TrainingSet
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.linear import LinearMember
from genredesk.models.members.ridge import fit_ridge
from genredesk.models.members.tfidf import TfIdf
from genredesk.models.prediction import Prediction
from genredesk.models.storage import load_state, save_state
from genredesk.taxonomy.tree import Node, Rank, Taxonomy, bundled_taxonomy
from genredesk.training import metrics
from genredesk.training.evaluate import cross_validate, report

TAXONOMY = bundled_taxonomy()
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


def test_ridge_and_its_folds_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(40, 5)).astype("f"), random.random((40, 3), "f")
    weights, taught = random.random(40, "f") + 0.5, examples(0, 40)
    training = TrainingSet(taught, targets, weights, list(splits(taught, 3)))
    coefficients, held_out = fit_ridge(points, training, 0.5)
    centred = targets - np.average(targets, axis=0, weights=weights)
    oracle = Ridge(0.5, fit_intercept=False)
    assert pytest.approx(oracle.fit(points, centred, weights).coef_, abs=1e-5) == coefficients.T
    for (train, test), scores in zip(training.folds, held_out, strict=True):
        oracle.fit(points[train], centred[train], weights[train])
        assert scores == pytest.approx(oracle.predict(points[test]), abs=1e-5)


def test_tf_idf_agrees_with_scikit_learn():
    counts = np.random.default_rng(0).poisson(0.8, (30, 12))
    bags = [(np.flatnonzero(row), row[row > 0]) for row in counts]
    found = TfIdf.fit(bags, list(map(str, range(30))), 12).matrix(bags)
    oracle = TfidfTransformer(smooth_idf=False, sublinear_tf=True).fit_transform(counts)
    assert found.toarray() == pytest.approx(oracle.toarray(), abs=1e-6)


def test_folds_by_source_are_those_of_scikit_learn():
    pieces = [Example({}, "pop", str(i), f"source {i % 7}") for i in range(50)]
    oracle = LeaveOneGroupOut().split(pieces, groups=[piece.source for piece in pieces])
    assert {(*map(tuple, fold),) for fold in source_splits(pieces, 7)} == {
        (*map(tuple, fold),) for fold in oracle
    }


def test_folds_by_group_spread_each_label_as_evenly_as_scikit_learn_does():
    groups = np.random.default_rng(0).geometric(0.03, 600)
    labels = groups % len(LABELS)
    pieces = [Example({}, LABELS[g % len(LABELS)], str(g)) for g in groups]

    def unevenness(folds):
        return np.std([np.bincount(labels[test]) for _, test in folds], axis=0).mean()

    oracle = StratifiedGroupKFold(5).split(pieces, labels, groups)
    assert unevenness(splits(pieces, 5)) <= unevenness(oracle) + 0.1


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
    outcomes = cross_validate(small_ensemble, pieces, splits(pieces, 3), TAXONOMY)
    accuracy = report(outcomes, TAXONOMY).figures["accuracy"]
    assert least <= accuracy <= most
    assert np.mean([p.confidence for _, p in outcomes]) == pytest.approx(accuracy, abs=0.12)


def test_a_saved_model_answers_alike_and_a_piece_may_lack_a_view(tmp_path):
    pieces = examples(4, 200)
    trained, loaded = small_ensemble(), small_ensemble()
    trained.fit(pieces, TAXONOMY)
    save_state(trained.state(), tmp_path / "model.npz", ["score"])
    loaded.restore(load_state(tmp_path / "model.npz"))
    asked = [pieces[0].features, {"words": pieces[4].features["words"]}]
    both, words_only = answers = predict_batch(loaded, asked)
    assert answers == predict_batch(trained, asked)
    assert (both.genre, both.domain, set(both.votes)) == ("bop", "jazz", {"shape", "words"})
    assert (words_only.genre, set(words_only.votes)) == ("academic", {"words"})
    assert sum(words_only.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("versions", [[1, 1], ["2", "score:0"]])
def test_a_model_of_another_format_or_other_features_is_refused(tmp_path, versions):
    np.savez(tmp_path / "old.npz", versions=np.array(versions))
    with pytest.raises(GenreDeskError, match="train it again"):
        load_state(tmp_path / "old.npz")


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


def test_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, guesses = (random.choice(LABELS, 300).tolist() for _ in range(2))
    assert metrics.accuracy(truth, guesses) == accuracy_score(truth, guesses)
    assert metrics.balanced_accuracy([*truth, "rare"], [*guesses, "pop"]) == pytest.approx(
        balanced_accuracy_score(truth, guesses)
    )
    confidences = random.random(300)
    right = random.random(300) < confidences**0.5
    shares, means = calibration_curve(right, confidences, n_bins=10, strategy="uniform")
    sizes = np.histogram(confidences, 10, (0, 1))[0]
    assert metrics.calibration_error(confidences, right) == pytest.approx(
        np.average(np.abs(shares - means), weights=sizes)
    )
    precisions, _, thresholds = precision_recall_curve(right, confidences)
    lowest = thresholds[precisions[:-1] >= 0.9].min()
    assert metrics.coverage(confidences, right, 0.9) == np.mean(confidences >= lowest)


DEEP = Taxonomy(
    [
        Node("song", "Song", None, Rank.DOMAIN),
        Node("iberian", "Iberian", "song"),
        Node("fado", "Fado", "iberian"),
        Node("coimbra", "Coimbra", "fado", Rank.STYLE),
        Node("serenata", "Serenata", "coimbra", Rank.STYLE),
        Node("copla", "Copla", "iberian"),
        Node("dance", "Dance", None, Rank.DOMAIN),
        Node("untaught", "Untaught", "dance"),
    ]
)


def test_a_tree_of_any_depth_is_learned_and_saved(tmp_path):
    names = dict(zip(LABELS, ["fado", "coimbra", "serenata", "copla", "dance"], strict=True))
    pieces = [replace(piece, label=names[piece.label]) for piece in examples(5, 400)]
    pieces[0] = replace(pieces[0], label="song")
    trained, loaded = small_ensemble(), small_ensemble()
    trained.fit(pieces, DEEP)
    save_state(trained.state(), tmp_path / "model.npz", ["score"])
    loaded.restore(load_state(tmp_path / "model.npz"))
    assert (loaded.classes, loaded.hierarchy.taxonomy) == ([*names.values()], DEEP)
    answers = predict_batch(loaded, [piece.features for piece in pieces[5:10]])
    assert [max(a.by_node, key=a.by_node.get) for a in answers] == [*names.values()]
    assert [a.genre for a in answers] == ["fado", "fado", "fado", "copla", "dance"]
    assert [a.sure_style(0.6) for a in answers] == [None, "coimbra", "coimbra", None, None]


def test_a_domain_that_is_often_the_label_is_not_taught_as_its_only_genre():
    assert Hierarchy.taught(["dance"] + ["untaught"] * 9, DEEP).classes == ["untaught"]
    assert Hierarchy.taught(["dance", "untaught"], DEEP).classes == ["dance", "untaught"]


def test_a_label_counts_by_its_weight():
    pieces = examples(4, 200)
    noisy = [
        replace(piece, label="rock", group=f"noisy {piece.group}", weight=0.01)
        for piece in pieces
        if piece.label == "pop"
    ]
    model = small_ensemble()
    model.fit(pieces + noisy * 2, TAXONOMY)
    assert predict_batch(model, [pieces[2].features])[0].genre == "pop"


def test_a_piece_from_a_strange_source_gets_less_confidence():
    """Each source has two genres and a place of its own, which says nothing of other sources."""
    random = np.random.default_rng(0)

    def source(name, labels):
        place = 3 * random.normal(size=8)
        return [
            Example(
                {"point": place + random.normal(size=8) / 3 + offset}, label, f"{name}{i}", name
            )
            for label, offset in zip(labels, random.normal(size=(2, 8)), strict=True)
            for i in range(30)
        ]

    pieces = [piece for n in range(10) for piece in source(f"{n}:", random.permutation(LABELS)[:2])]
    model = small_ensemble()
    model.fit(pieces, TAXONOMY)
    strange = predict_batch(model, [piece.features for piece in source("new", LABELS[:2])])
    assert model.held_out.max(axis=1).mean() > 0.8
    assert np.mean([prediction.confidence for prediction in strange]) < 0.5
