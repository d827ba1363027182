"""Lyrics as a bag of words, made as those of the training corpus were."""

import re
import zlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from genredesk.features.storage import Features
from genredesk.text import plain_text

FEWEST_WORDS = 20
FEWEST_DIFFERENT_WORDS = 10
MOST_WORDS = 1500

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_NOT_SUNG = re.compile(
    r"\[[^\[\]]{0,200}\]"
    r"|^[ \t(]{0,8}(?:(?:pre-?|post-?)?chorus|verse|bridge|intro|outro|hook|refrain|interlude)"
    r"[ \d]{0,4}(?::|\)|[ \t\r]{0,8}$)"
    r"|\b(?:x ?\d{1,2}|\d{1,2} ?x)\b",
    re.MULTILINE,
)
_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")

# The commonest words of two languages, less those that their neighbours share ("in", "was", "la").
_ENGLISH_WORDS = """
the you and my it your that i'm be with this what when don't love like know but can just
it's she they got get up out now if how from not there are have can't you're never one time
baby see go down her him his our us would could will make way too why where who i'll i've
ain't gonna wanna want need feel come say let take all right night day life heart away back
been were had did then them their these those through about into only every always again
of for to is we by at should there's we'll we're that's he his some than more long yet world
good little old home eyes tell look think gone keep give girl things nothing something
yuh fi inna nuh jah gyal
"""
_SPANISH_WORDS = """
y el yo los las pero muy quiero quieres quiere cuando ella estoy soy hay eres qué tú él sé
ya más ahora noche tengo tiene tienes puedo puede hacer hace conmigo nadie siempre también
donde aunque eso esto mis tus sus corazón voy fue hoy bueno mucho después dime ojos cuerpo
"""
# The slang of reggaeton, and the names and calls of Latin dances.
_LATIN_DANCE_WORDS = """
mami mamita mamacita papi papito nena nenas bebé bebe bebecita baby shorty gata gatas gatita mulata
dale flow dembow reggaeton reggaetón reguetón perreo perrea perrear perreando bellaca bellaco
bellaqueo bellaquera bellaquear sandunga guaya janguear jangueo corillo disco discoteca party pista
dj remix baila bailar bailando bailamos báilalo bailoteo menea menear meneo muévelo muévete pégate
pegao pegaíto cintura cadera caderas booty sexy salsa bachata cumbia merengue mambo rumba guaguancó
vallenato sabrosura pa
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_SPANISH = frozenset(_SPANISH_WORDS.split())
LATIN_DANCE = frozenset(_LATIN_DANCE_WORDS.split())
_LEAST_ENGLISH = 0.15  # about 40% of their share in a typical song
# Nearly all the Spanish in the corpus is Latin, so any Spanish would be judged by its language.
# A song with more of it than this is read only if it also has words of that music's own.
_MOST_SPANISH = 0.03
_FEWEST_DANCE_WORDS = 2


def lyrics_words(text: str) -> list[str]:
    """The sung words in lower case, without marks such as "Chorus:" and "x2"."""
    # A word and its space average five characters, so this bounds the work and loses nothing.
    text = plain_text(text[: 40 * MOST_WORDS]).lower().translate(_APOSTROPHES)
    return _WORD.findall(_NOT_SUNG.sub(" ", text))[:MOST_WORDS]


def word_code(word: str) -> int:
    """Stands for the word in stored features, whatever vocabulary a later model has."""
    return zlib.crc32(word.encode()) >> 8


def lyrics_features(text: str) -> Features:
    """Nothing for a few words, nor for any language but English and the Spanish of Latin dance.

    "lyrics" is the sorted `word_code` of every token, and "lyrics_style" seven stylometric
    measures.
    """
    counts = Counter(lyrics_words(text))
    if counts.total() < FEWEST_WORDS or len(counts) < FEWEST_DIFFERENT_WORDS:
        return {}
    english = _share(counts, _ENGLISH)
    if is_spanish(counts):
        if len(counts.keys() & LATIN_DANCE) < _FEWEST_DANCE_WORDS:
            return {}
    elif english < _LEAST_ENGLISH:
        return {}
    codes = np.array([word_code(word) for word in counts], np.int32)
    return {
        "lyrics": np.sort(np.repeat(codes, list(counts.values()))),
        "lyrics_style": _style(counts, english),
    }


def is_spanish(counts: Counter[str]) -> bool:
    """Wholly or in part."""
    return _share(counts, _SPANISH) > _MOST_SPANISH


def _style(counts: Counter[str], english: float) -> NDArray[np.float16]:
    """How the song is written, each roughly from -1 to 1.

    Length itself is left out: it tells an excerpt from a whole song, not one genre from another.
    """
    repeats = np.array(list(counts.values()))
    lengths = np.array([len(word) for word in counts])
    total = repeats.sum()
    style = (
        (np.log(len(counts)) / np.log(total) - 0.84) / 0.12,  # Herdan's log type-token ratio
        ((repeats == 1).mean() - 0.5) / 0.35,  # hapax legomena
        (np.log(repeats.max() / total) + 2.6) / 0.8,  # the hook
        (lengths.mean() - 4.3) / 0.8,
        (lengths @ repeats / total - 3.9) / 0.8,
        (english - 0.42) / 0.2,  # everyday words
        (sum("'" in word for word in counts) / len(counts) - 0.05) / 0.08,
    )
    return np.clip(style, -2, 2).astype(np.float16)


def _share(counts: Counter[str], common: frozenset[str]) -> float:
    """Repeats count less, so that one borrowed hook does not make a song English."""
    known = total = 0.0
    for word, count in counts.items():
        # Chinese, Japanese and Thai are written without spaces: a run of them is many words.
        weight = count**0.5 * (len(word) / 2 if word[0] >= "\u0e00" else 1)
        total += weight
        known += weight * (word in common)
    return known / total
