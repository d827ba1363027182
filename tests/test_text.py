import pytest

from genredesk.text import decode_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Träumerei", "cp1252"),
        ("Je suis allé à la mer avec mon frère", "cp1252"),
        ("El niño está aquí", "cp1252"),
        ("Во поле берёза стояла, во поле кудрявая стояла", "cp1251"),
        ("さくら さくら 野山も里も 見わたす限り", "cp932"),
        ("B♭7 CΔ Cø", "utf-8"),
        ("B♭7 CΔ Cø", "utf-16"),
    ],
)
def test_text_is_decoded_as_it_was_written(text, encoding):
    assert decode_text(text.encode(encoding)) == text
