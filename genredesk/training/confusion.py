"""A confusion matrix as an SVG picture."""

import re
from collections import Counter
from html import escape
from typing import NamedTuple

from genredesk.taxonomy.tree import Taxonomy

MOST_GENRES = 40
_CELL = 24
_LETTER = 7  # a generous width at the picture's size of type
_LONGEST_NAME = 24
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class Inks(NamedTuple):
    paper: str = "#ffffff"
    text: str = "#1c2230"
    muted: str = "#5d6676"
    empty: str = "#f3f4f7"
    right: str = "#0e9683"
    wrong: str = "#b93a2b"
    font: str = "sans-serif"


def confusion_picture(
    counts: Counter[tuple[str, str]], taxonomy: Taxonomy, inks: Inks | None = None
) -> str:
    """A row for each label and a column for each guess. A cell's shade is its share of the row."""
    inks = inks or Inks()
    totals: Counter[str] = Counter()
    for (label, _), count in counts.items():
        totals[label] += count
    order = [slug for domain in taxonomy.domains for slug in (domain, *taxonomy.genres_of(domain))]
    rows = sorted((label for label, _ in totals.most_common(MOST_GENRES)), key=order.index)
    guessed = {guess for label, guess in counts if label in rows}
    columns = rows + [slug for slug in order if slug in guessed and slug not in rows]
    names = {slug: _shortened(taxonomy.name(slug)) for slug in columns}
    left = 30 + _LETTER * max(len(names[slug]) for slug in rows)
    slant = round(0.72 * _LETTER * max(map(len, names.values())))
    top = 36 + slant
    width, height = left + _CELL * len(columns) + max(slant, 90), top + _CELL * len(rows) + 10

    def text(words: object, x: float, y: float, colour: str, more: str = "") -> str:
        return f'<text x="{x}" y="{y}" fill="{colour}" {more}>{escape(str(words))}</text>'

    parts = [
        f'<rect width="{width}" height="{height}" fill="{inks.paper}"/>',
        text("The model says", left, 18, inks.muted),
        text("You say", left - 8, top - 8, inks.muted, 'text-anchor="end"'),
    ]
    for place, slug in enumerate(columns):
        turn = f'transform="translate({left + _CELL * place + 13} {top - 6}) rotate(-45)"'
        parts.append(text(names[slug], 0, 0, inks.text, turn))
    for line, label in enumerate(rows):
        y = top + _CELL * line
        parts.append(text(names[label], left - 8, y + 15, inks.text, 'text-anchor="end"'))
        for place, guess in enumerate(columns):
            x, count = left + _CELL * place, counts[label, guess]
            cell = f'<rect x="{x}" y="{y}" width="{_CELL - 2}" height="{_CELL - 2}" rx="3"'
            parts.append(f'{cell} fill="{inks.empty}"/>')
            if count:
                ink = inks.right if guess == label else inks.wrong
                shade = 0.1 + 0.5 * count / totals[label]
                size = f'text-anchor="middle" font-size="{11 if count < 1000 else 9}"'
                parts.append(f'{cell} fill="{ink}" fill-opacity="{shade:.2f}"/>')
                parts.append(text(count, x + _CELL / 2 - 1, y + 15, inks.text, size))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' font-family="{escape(inks.font)}" font-size="12">{"".join(parts)}</svg>\n'
    )


def _shortened(name: str) -> str:
    name = _NOT_XML.sub(" ", name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
