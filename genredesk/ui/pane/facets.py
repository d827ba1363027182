"""A piece's kind and facets in words: what its file states, and then what was heard."""

from genredesk.library.fields.registry import FACETS, HEARD
from genredesk.library.search.browse import Row
from genredesk.ui.table.columns import kind_name
from genredesk.wording import joined

_MOST_TERMS = 5
_UNITS = {"tempo": " bpm"}


def facet_lines(piece: Row) -> str:
    stated = [kind_name(piece)]
    heard: list[str] = []
    for name, field in FACETS.items():
        text = field.text(piece.fields)
        if text and text != piece.artist:
            terms = text.split("; ")
            text = ", ".join(terms[:_MOST_TERMS]) + "…" * (len(terms) > _MOST_TERMS)
            (heard if name in piece.fields[HEARD] else stated).append(text + _UNITS.get(name, ""))
    return (joined(*stated) + f"\nHeard: {joined(*heard)}" * bool(heard)).strip()
