import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.names.lookup import artist_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["The Beatles", "Beatles, The", "beatles", " THE  BEATLES "],
        ["Antonín Dvořák", "Dvorak, Antonin", "Antonin Dvorak (1841-1904)", "antonin_dvorak"],
        ["Ludwig van Beethoven", "Beethoven, Ludwig van, 1770-1827"],
        ["Earth, Wind & Fire", "Earth Wind and Fire", "Earth, Wind and Fire"],
        ["Guns N' Roses", "Guns and Roses", "Guns ’n’ Roses"],
        ["AC/DC", "ACDC", "AC-DC"],
        ["B.B. King", "BB King", "King, B. B."],
        ["Tyler, The Creator", "Tyler the Creator"],
        ["Hank Williams, Jr.", "Hank Williams Jr"],
        ["Witold Lutosławski", "Witold Lutoslawski"],
    ],
)
def test_the_spellings_of_a_name_share_a_key(spellings):
    (key,) = {artist_key(text) for text in spellings}
    assert key


def test_different_names_keep_different_keys():
    names = ["James Taylor", "Taylor James", "Hank Williams", "Hank Williams Jr", "The The"]
    names += ["The 1975", "이하이", "Кино", "लता मंगेशकर", "blink-182"]
    keys = {artist_key(text) for text in names}
    assert len(keys - {""}) == len(names)


@pytest.mark.parametrize(
    "text", ["", "Various Artists", "V.A.", "Trad.", "Traditional", "<unknown>", "Anon.", "?"]
)
def test_a_placeholder_names_nobody(text):
    assert artist_key(text) == ""


@given(st.text(st.characters()))
def test_any_text_gives_a_key_that_can_be_stored(text):
    assert b"\0" not in artist_key(text).encode()


@pytest.mark.parametrize(
    "text",
    ["Origin unknown", "Trad. Irish", "Irish traditional", "Anon. (16th c.)", "Public domain"],
)
def test_words_that_stand_for_a_credit_name_nobody(text):
    assert artist_key(text) == ""
