"""Rules of the source that import-linter cannot hold."""

import re
from pathlib import Path

import genredesk

PACKAGE = Path(genredesk.__file__).parent
SQL = re.compile(r"\b(SELECT|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b|import sqlite")


def test_sql_stays_in_the_library():
    with_sql = {
        file.relative_to(PACKAGE).parts[0]
        for file in PACKAGE.rglob("*.py")
        if SQL.search(file.read_text("utf-8"))
    }
    assert with_sql == {"library"}
