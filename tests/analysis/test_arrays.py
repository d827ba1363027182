"""Each stand-in gives what the numpy function would."""

from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from genredesk.analysis.arrays import pitch_classes, segment_indices, spans, stable_argsort, viterbi

sixteenths = st.lists(st.integers(0, 400), min_size=1).map(lambda some: np.array(some) / 4)
small_scores = st.integers(-9, 9).map(float)


def test_pitch_classes_of_every_pitch_and_interval():
    pitches = np.arange(-138, 128)
    assert (pitch_classes(pitches) == pitches % 12).all()


@given(st.lists(st.integers(-(1 << 41), 1 << 41) | st.integers(0, 3)))
def test_stable_order(keys):
    keys = np.array(keys, np.int64)
    assert (stable_argsort(keys) == keys.argsort(kind="stable")).all()


@given(sixteenths.map(np.sort), sixteenths)
def test_the_start_in_force(starts, beats):
    expected = np.maximum(starts.searchsorted(beats, "right") - 1, 0)
    assert (segment_indices(starts, beats) == expected).all()


@given(st.lists(st.integers(0, 99)))
def test_spans(starts):
    starts = np.array(starts, np.int64)
    assert (spans(starts, 100) == np.diff(starts, append=100)).all()


@given(arrays(float, (4, 3), elements=small_scores), arrays(float, (3, 3), elements=small_scores))
def test_no_path_is_better_than_the_best(scores, moves):
    def worth(path):
        return scores[range(4), path].sum() + sum(moves[to, at] for at, to in pairwise(path))

    assert worth(viterbi(scores, moves)) == max(map(worth, product(range(3), repeat=4)))
