import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genredesk.text import decode_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Träumerei", "cp1252"),
        ("Je suis allé à la mer avec mon frère", "cp1252"),
        ("El niño está aquí", "cp1252"),
        ("Во поле берёза стояла, во поле кудрявая стояла", "cp1251"),
        ("さくら さくら 野山も里も 見わたす限り", "cp932"),
        ("Pieśń ludowa ze Śląska", "cp1250"),
        ("Ρεμπέτικο τραγούδι", "cp1253"),
        ("B♭7 CΔ Cø", "utf-8"),
        ("B♭7 CΔ Cø", "utf-16"),
    ],
)
def test_text_is_decoded_as_it_was_written(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@settings(deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode_text(text.encode()) == text
