"""The figures that the sidebar and the overview show, read in one go."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.search import totals
from genredesk.library.search.lists import SmartList
from genredesk.taxonomy.tree import Taxonomy


class Counts(NamedTuple):
    taxonomy: Taxonomy
    lists: dict[SmartList, int]
    genres: dict[str, int]
    folders: dict[Path | None, dict[bytes, int]]  # by the folder they are in; None has the roots
    confidence: list[int]  # in ten steps
    free_tags: list[str]
    has_recordings: bool


def count(library: Library, opened_folders: Iterable[Path]) -> Counts:
    return Counts(
        library.taxonomy,
        totals.list_counts(library),
        totals.genre_counts(library),
        {within: totals.folder_counts(library, within) for within in (None, *opened_folders)},
        totals.confidence_histogram(library),
        sorted(decisions.free_tags(library)),
        totals.has_recordings(library),
    )
