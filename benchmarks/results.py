"""The results file, and the tables of the manual that are generated from it.

python -m benchmarks.results

A benchmark calls `record`. A page shows that table between `<!-- table: NAME -->` and
`<!-- end -->`, each on a line of its own.
"""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "evaluation" / "results.json"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TABLE = re.compile(r"^<!-- table: (\S+) -->\n.*?^<!-- end -->$", re.MULTILINE | re.DOTALL)

Table = list[list[str]]


def load() -> dict[str, Table]:
    """Each table by name: its headings, then its rows."""
    return json.loads(RESULTS.read_text(encoding="utf-8"))


def record(name: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, stores it, and brings the pages up to date. Cells are shown as given."""
    table = [[str(cell) for cell in row] for row in (headings, *rows)]
    print(markdown(table), flush=True)
    save(load() | {name: table})


def save(tables: dict[str, Table]) -> None:
    # A row to a line, so that a diff shows which figure moved.
    entries = (
        f' "{name}": [\n' + ",\n".join(f"  {json.dumps(row, ensure_ascii=False)}" for row in table)
        for name, table in sorted(tables.items())
    )
    RESULTS.write_text("{\n" + "\n ],\n".join(entries) + "\n ]\n}\n", encoding="utf-8")
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if (filled := fill(text, tables)) != text:
            page.write_text(filled, encoding="utf-8")


def markdown(table: Table) -> str:
    headings, *rows = (f"| {' | '.join(row)} |".replace("|  |", "| |") for row in table)
    return "\n".join([headings, "|---" * len(table[0]) + "|", *rows])


def fill(text: str, tables: dict[str, Table]) -> str:
    def replacement(found: re.Match[str]) -> str:
        name = found[1]
        if name not in tables:
            return found[0]
        return f"<!-- table: {name} -->\n{markdown(tables[name])}\n\n<!-- end -->"

    return TABLE.sub(replacement, text)


if __name__ == "__main__":
    save(load())
