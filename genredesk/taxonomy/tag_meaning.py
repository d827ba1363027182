"""What the genre tags of one file mean among a library's genres."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.folding import fold
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import genres_meant, is_junk, typo_of


class TagMeaning(NamedTuple):
    """Nodes by slug, in their present form."""

    in_file: list[str]
    tagged: list[str]  # less what GenreDesk wrote from its own suggestion, which is no one's tag
    implied: list[str]  # those, with every node above them
    written: list[str]  # decisions that need not be written to the file
    has_unknown: bool


def tag_key(text: str) -> str:
    """Tags that differ only in case, accents or spacing are one."""
    return " ".join(fold(text).split())


def nodes_meant(text: str, state: GenreState) -> list[str]:
    """As the person mapped the tag, else as it is spelled, else as it is plainly misspelled."""
    if (mapped := state.mapped_tags.get(tag_key(text))) is not None:
        slugs = [slug for slug in mapped if slug in state.taggable]
    elif not (slugs := genres_meant(text, state.taggable)):
        typo = typo_of(text, state.taggable)
        slugs = [typo.slug] if typo and typo.is_plain else []
    return list(dict.fromkeys(map(state.current, slugs)))


def is_unknown(text: str, state: GenreState) -> bool:
    """Whether the tag names a genre, and none of the library's."""
    is_no_genre = state.mapped_tags.get(tag_key(text)) == () or is_junk(text)
    return not (is_no_genre or nodes_meant(text, state))


def tag_meaning(texts: Sequence[str], suggested: Sequence[str], state: GenreState) -> TagMeaning:
    meant = {text: nodes_meant(text, state) for text in texts}
    tagged = [slug for text in texts if text not in suggested for slug in meant[text]]
    return TagMeaning(
        [slug for slugs in meant.values() for slug in slugs],
        tagged,
        [above for slug in tagged for above in state.taxonomy.lineage(slug)],
        [
            one
            for text in meant
            for slug in genres_meant(text, state.taggable)
            for one in (slug, state.taggable.genre_of(slug))
            if is_present_name(text, one, state)
        ],
        any(is_unknown(text, state) for text in meant if text not in suggested),
    )


def is_present_name(text: str, slug: str, state: GenreState) -> bool:
    """Whether a tag that means this node is still a way to say so in this library.

    Any spelling will do for a bundled name. A name that the person chose must be there itself.
    """
    if slug in state.merged_into:
        return False
    if state.takes_any_spelling(slug):
        return True
    name = re.escape(state.all.name(slug).casefold())
    return bool(re.search(rf"(^|[^\w\s-])\s*{name}\s*($|[^\w\s-])", text.casefold()))
