"""A piece's form, from the file's own fields and the words of its title."""

import re

from genredesk.analysis.facets.vocabulary import Mention, thesaurus
from genredesk.piece import Kind, Piece

_MOST_FORMS = 3
# What follows a form's name in a title: its number, key or scoring, or nothing.
_AS_A_FORM = re.compile(
    r"\s*(?:$|[\d.,:;()\[/#\"“-]|(?:no|nr|op|opus|bwv|kv?|hob|[ivx]+|and fugue)\b"
    r"|(?:in|en) (?:[a-h]|[a-h]?[ie]?s|[a-g]b|ut|do|re|mi|fa|sol|la|si)\b(?! \w{6,}))"
)
_OF_SOMETHING = re.compile(r"\s+(?:for|fur|pour|per|para|from|aus|on \w+|of|de|du|des|a|\w+ \d)\b")
_NUMBER_OR_KEY = re.compile(r"\b(?:no|nr|op|in|bwv|kv?)\b|^\W*\d{1,3}\b")
_PARTS_OF_THE_MASS = {"credo", "sanctus", "agnus"}
# Titles of notated music seldom use these as everyday words.
_PLAIN_IN_SCORES = {"reel", "jig", "rag", "march", "symphony", "requiem", "suite", "fantasia"}
_PLAIN_IN_SCORES |= {"rhapsody", "hymn", "sher", "mass", "chorale", "tango"}
# Any title could end in one of the first, and a popular song's in one of the second.
_ONLY_IF_NUMBERED = {"song", "romance", "carol", "anthem", "chanson", "etude", "invention"}
_BORROWED_BY_SONGS = {"symphony", "rhapsody", "requiem", "mass", "fantasia", "canon", "hymn"}


def find_forms(piece: Piece, title: str) -> list[str]:
    """Lower-case terms of resources/facets/form.toml, the file's own first."""
    forms = thesaurus("form")
    stated = []
    for text in piece.forms:
        listed = filter(None, map(forms.term_named, re.split("[;:,/]", text)))
        stated += list(listed) or _in_title(text, piece, everyday=True)
    found = list(dict.fromkeys(stated + _in_title(title, piece, everyday=not stated)))
    implied = {broader for term in found for broader in forms.broader(term)}
    if "requiem" in found:
        implied.add("mass")  # of which its movements bear the names
    return [term for term in found if term not in implied or term in stated][:_MOST_FORMS]


def _in_title(title: str, piece: Piece, *, everyday: bool) -> list[str]:
    forms = thesaurus("form")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", title)  # a file's name may have no spaces
    return [
        mention.term
        for mention in forms.mentions(spaced)
        if not mention.is_everyday
        or (
            everyday
            and forms.entries[mention.term].get("in_titles", True)
            and _is_form(mention, piece)
        )
    ]


def _is_form(mention: Mention, piece: Piece) -> bool:
    is_first = not any(map(str.isalpha, mention.before.rpartition(":")[2]))
    is_set_out = bool(_AS_A_FORM.match(mention.after))
    is_numbered = is_set_out and bool(_NUMBER_OR_KEY.search(mention.after))
    may_be_popular = piece.kind != Kind.SCORE and (piece.kind != Kind.MIDI or bool(piece.lyrics))
    if mention.word == "song" and re.match(r"\W*\d", mention.after):
        return False  # "Song 12" is a placeholder
    if mention.term in _ONLY_IF_NUMBERED:
        return is_first and (is_numbered or (is_set_out and piece.kind == Kind.SCORE))
    if may_be_popular:
        return is_set_out and (is_first or is_numbered or mention.term not in _BORROWED_BY_SONGS)
    if mention.term in _PLAIN_IN_SCORES and (is_first or mention.word not in _PARTS_OF_THE_MASS):
        return is_set_out or piece.kind == Kind.SCORE or bool(_OF_SOMETHING.match(mention.after))
    return is_set_out and mention.word not in _PARTS_OF_THE_MASS
