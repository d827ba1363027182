"""The paper's formulas, each on a case small enough to work out by hand."""

from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.models.baselines.naive_bayes import NaiveBayes, mutual_information
from genredesk.models.baselines.ngrams import WORD_CODES, NGrams
from genredesk.models.baselines.score import PaperScoreModel, bwwv, qbwwv, vote
from genredesk.models.examples import Example
from genredesk.models.medium_model import predict_batch
from genredesk.taxonomy.tree import bundled_taxonomy

A, B, C = 1, 2, 3


def texts(*lists):
    return [np.array(words, dtype=np.int16) for words in lists]


def test_naive_bayes_smooths_presence_and_counts_absence():
    bayes = NaiveBayes.fit(texts([A, A, B], [A], [B]), np.array([0, 0, 1]), 2)
    assert bayes.words.tolist() == [A, B]
    assert bayes.likelihoods == pytest.approx(np.array([[3 / 4, 1 / 3], [2 / 4, 2 / 3]]))
    # A is present, B absent, and the unknown C is ignored.
    joint = np.exp(bayes.log_joint(texts([A, C])))[0]
    assert joint == pytest.approx([2 / 3 * 3 / 4 * 2 / 4, 1 / 3 * 1 / 3 * 1 / 3])


def test_mutual_information():
    containing = np.array([[2.0, 0.0], [1.0, 1.0], [1.0, 0.0]])
    halfway = log(2) / 4 + log(2 / 3) / 4 + log(4 / 3) / 2
    assert mutual_information(containing, np.array([2.0, 2.0])) == pytest.approx(
        [log(2), 0, halfway]
    )


def test_witten_bell_discounts_and_backs_off():
    model = NGrams.fit(texts([A, B, A, B, C]), np.array([0]), 1)

    def bigram(text):
        return np.exp(model.log_likelihoods(texts(text))[0, 0, 0])

    # The start was seen once before one word; A twice before one word.
    assert bigram([A]) == pytest.approx(1 / 2)
    assert bigram([A, B]) == pytest.approx(1 / 2 * 2 / 3)
    # A's spare third is shared by single-word probability: C has 1/8, of the 6/8 that B leaves.
    assert bigram([A, C]) == pytest.approx(1 / 2 * 1 / 3 * (1 / 8) / (6 / 8))
    # C was never a context, so A has its single-word probability.
    assert bigram([A, B, C, A]) == pytest.approx(1 / 2 * 2 / 3 * 1 / 4 * 2 / 8)


def test_longer_contexts():
    model = NGrams.fit(texts([A, B, A, B, C]), np.array([0]), 1)
    _, trigram, fourgram = np.exp(model.log_likelihoods(texts([A, B, A]))[0, :, 0])
    assert trigram == pytest.approx(1 / 2 * 1 / 2 * 1 / 4)
    assert fourgram == pytest.approx(1 / 2 * 1 / 2 * 1 / 2)


words = st.lists(st.integers(0, 4), min_size=1, max_size=12)


@given(st.lists(words, min_size=2, max_size=4), words)
def test_every_context_gives_a_distribution(corpus, context):
    model = NGrams.fit(texts(*corpus), np.arange(len(corpus)) % 2, 2)
    before = model.log_likelihoods(texts(context))
    after = np.exp(model.log_likelihoods(texts(*([*context, word] for word in range(6)))) - before)
    # Word 5 stands for every word that the corpus lacks.
    assert after[:5].sum(axis=0) + (WORD_CODES - 5) * after[5] == pytest.approx(np.ones((3, 2)))


def test_authorities():
    errors = np.array([10.0, 20.0, 30.0, 15.0])
    assert bwwv(errors) == pytest.approx([1, 0.5, 0, 0.75])
    assert qbwwv(errors) == pytest.approx([1, 0.25, 0, 0.5625])
    assert qbwwv(np.array([7.0, 7.0])) == pytest.approx([1, 1])


def test_votes_decide_and_posteriors_break_ties():
    posteriors = np.array([[[0.6, 0.4], [0.0, 1.0]]])
    winners, averaged = vote(posteriors, np.array([1.0, 0.5]))
    assert winners.tolist() == [0]
    assert averaged[0] == pytest.approx([0.4, 0.6])
    assert vote(posteriors, np.array([1.0, 1.0]))[0].tolist() == [1]


def test_harmony_picks_the_domain_and_melody_the_genre():
    def piece(**views):
        return {view: np.full(8, word, dtype=np.int16) for view, word in views.items()}

    examples = {"bop": (1, 11), "bossa": (2, 12), "pop": (3, 13), "blues": (4, 12)}
    trained = PaperScoreModel()
    trained.fit(
        [
            Example(piece(chords=chord, melody=melody), label, f"{label}{copy}")
            for label, (chord, melody) in examples.items()
            for copy in range(4)
        ],
        bundled_taxonomy(),
    )
    model = PaperScoreModel()
    model.restore(trained.state())
    asked = [piece(chords=1, melody=12), piece(chords=3, melody=12), piece(chords=1)]
    answers = predict_batch(model, [*asked, piece(melody=13)])
    assert [answer.genre for answer in answers] == ["bossa", "blues", "bop", "pop"]
    assert sum(answers[0].probabilities.values()) == pytest.approx(1)


def test_n_grams_tell_more_than_64_classes_apart():
    corpus = texts(*([word] * 6 for word in range(70)))
    model = NGrams.fit(corpus, np.arange(70), 70)
    assert (np.arange(70) == model.log_likelihoods(corpus).argmax(axis=2).T).all()
