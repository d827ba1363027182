"""What the spellings of one name have in common."""

import re
import unicodedata

from genredesk.folding import without_accents

LONGEST_NAME = 300  # characters; the rest of a longer text is not read

_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "$": "s"}
)
# "(1685-1750)", "b. 1932", "ca. 1505 - 1585", "1756-91"
_DATES = re.compile(
    r"[(\[,]?\s*(?:\b(?:b|d|c|ca|fl|born)\.?\s*|\*)?\b1\d{3}\??\s*[-–—/]\s*"
    r"(?:ca?\.?\s*)?(?:\d{2,4}\??)?\s*[)\]]?\s*$"
    r"|[(\[]\s*(?:(?:b|d|c|ca|fl|born)\.?\s*|\*)?[12]\d{3}\s*[)\]]"
)
_SURNAME_FIRST = re.compile(r"([^,&\d]+),\s*+(?!(?:jr|sr|ii|iii)\b|the\s+\w)([^,&\d]+)")
_APOSTROPHES = re.compile("['’`´]")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u205e\u3000-\u3003・·«»¡¿]+")
_LITTLE_WORDS = {"the", "and", "n"}
_NOBODY = re.compile(
    r"(?:anon(?:ym\w*|imo)?|trad(?:i[ct]\w*)?|unknown|various|va|varios|diverse|unbekannt\w*"
    r"|inconnu|desconocido|no|none|na|new|verschiedene|sconosciuto|compilation|music21|untitled)?"
    r"(?:artists?|artistes?|artistas?|composers?|interpret(?:en)?|performers?|author|kunstler)?"
    r"(?:inconnu|desconocido|sconosciuto|unknown|divers|varios|name)?"
)
# "Trad. Irish", "Anon. (16th c.)", "Origin unknown"
_UNCREDITED = re.compile(
    r"^(?:anon|anonymous|trad|traditional) | (?:trad|traditional|unbekannt|inconnu)$"
    r"|^(?:origin|source|writer) unknown$|^public domain$"
)
_TRANSLITERATIONS = [
    (re.compile(spelled), plain)
    for spelled, plain in [
        ("w|ff$", "v"),
        ("c(?!h)", "k"),
        ("t?s?ch|t?sh|kh", "x"),
        ("[yj]", "i"),
        ("ou|ue", "u"),
        ("([ao])e", r"\1"),
        (r"(.)\1+", r"\1"),
    ]
]


def name_words(text: str) -> list[str]:
    """In speaking order, without case, accents, punctuation, life dates, "the" or "and".

    "Dvořák, Antonín (1841-1904)" gives ["antonin", "dvorak"].
    """
    text = text[:LONGEST_NAME].casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", without_accents(text))
    text = _DATES.sub("", text).translate(_UNACCENTED).strip() or text
    if " and " not in text and (inverted := _SURNAME_FIRST.fullmatch(text)):
        text = f"{inverted[2]} {inverted[1]}"
    words = _WORD.findall(_APOSTROPHES.sub("", text).replace("\0", " "))
    initial = {"n"} if words[:1] == ["n"] else set()
    return [word for word in words if word in initial or word not in _LITTLE_WORDS] or words


def spelling_key(text: str) -> str:
    """The same for "The Beatles" and "Beatles, The", and for "AC/DC" and "ACDC".

    It is empty for a text that names nobody, such as "Various Artists" or "Trad.".
    """
    words = name_words(text)
    key = "".join(words)
    is_nobody = _NOBODY.fullmatch(key) or (len(words) < 6 and _UNCREDITED.search(" ".join(words)))
    return "" if is_nobody else key


def sound_key(words: list[str]) -> str:
    """A first initial and a surname, the same however the surname is put into Latin letters.

    "Pyotr Ilyich Tchaikovsky" and "Peter Tschaikowski" share it, and a bare surname has no initial.
    """
    surname = words[-1]
    for spelled, plain in _TRANSLITERATIONS:
        surname = spelled.sub(plain, surname)
    return f"{words[0][0]}.{surname}" if len(words) > 1 else surname
