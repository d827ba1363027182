"""Rules of the source that import-linter cannot hold."""

import re
from collections import Counter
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


def test_no_public_class_name_is_defined_twice():
    names = Counter(
        name
        for file in PACKAGE.rglob("*.py")
        for name in re.findall(r"^class ([A-Z]\w*)", file.read_text("utf-8"), re.MULTILINE)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_no_folder_has_more_than_18_modules():
    modules = Counter(file.parent for file in PACKAGE.rglob("*.py") if file.stem != "__init__")
    assert [folder for folder, count in modules.items() if count > 18] == []
