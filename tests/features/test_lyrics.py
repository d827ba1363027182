import numpy as np
import pytest

from genredesk.features.lyrics import lyrics_features, lyrics_words
from tests import verses


def test_words_are_those_that_are_sung():
    text = "[Verse 1: Ann]\nChorus:\nI’m SINGIN' a chorus, 4 you x2\n(Bridge)\nCafe\u0301"
    assert lyrics_words(text) == ["i'm", "singin", "a", "chorus", "you", "café"]


def test_order_and_case_do_not_matter():
    one = lyrics_features(verses.COUNTRY)
    other = lyrics_features(" ".join(reversed(verses.COUNTRY.upper().split())))
    assert len(one["lyrics"]) == len(verses.COUNTRY.split())
    for name in one:
        np.testing.assert_array_equal(one[name], other[name])


@pytest.mark.parametrize("language", verses.UNREADABLE)
def test_a_language_that_the_model_cannot_read_has_no_features(language):
    assert len(lyrics_words(verses.UNREADABLE[language])) >= 20
    assert lyrics_features(verses.UNREADABLE[language]) == {}


@pytest.mark.parametrize("text", ["", "I love you", "you and the night " * 20])
def test_too_few_words_have_no_features(text):
    assert lyrics_features(text) == {}
