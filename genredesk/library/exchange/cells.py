"""Text in a spreadsheet's cells, written so that it comes back the same."""

import csv
import re
from collections.abc import Iterable

# Apostrophes count too, so that a text which starts like a guarded one keeps its own.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")


def guard(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def join_list(texts: Iterable[str]) -> str:
    return "; ".join(
        '"' + text.replace('"', '""') + '"' if ";" in text or text.startswith('"') else text
        for text in texts
    )


def split_list(cell: str) -> list[str]:
    lines = csv.reader(cell.splitlines(), delimiter=";", skipinitialspace=True)
    return [" ".join(text.split()) for line in lines for text in line if text.strip()]


def is_degraded(cell: str, text: str) -> bool:
    """The cell is the text, but for a "?" in place of each letter that its code page lacks."""
    return len(cell) == len(text) and all(
        a == b or (a == "?" and not b.isascii()) for a, b in zip(cell, text, strict=True)
    )


def decision_cells(genre_names: Iterable[str], tags: Iterable[str], note: str) -> dict[str, str]:
    """A decision as it is exported, by column."""
    return {"genre": join_list(genre_names), "tags": join_list(tags), "note": note}
