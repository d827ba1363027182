"""How many pieces each list, genre, folder and step of confidence has."""

from collections import Counter
from pathlib import Path

from genredesk.library.db.connection import Library
from genredesk.library.db.values import split_slugs
from genredesk.library.search.lists import SmartList, list_condition
from genredesk.library.search.styles import styles_of, sure_style
from genredesk.stored_paths import absolute, span

_LIVE = (
    "pieces p CROSS JOIN suggestions s ON s.id = p.id CROSS JOIN decisions d ON d.id = p.id"
    " WHERE NOT p.removed"
)


def list_counts(library: Library) -> dict[SmartList, int]:
    threshold, taxonomy = library.threshold, library.taxonomy
    counts = (
        f"count(*) FILTER (WHERE {list_condition(smart_list, threshold, taxonomy)})"
        for smart_list in SmartList
    )
    return dict(
        zip(SmartList, library.rows(f"SELECT {', '.join(counts)} FROM {_LIVE}")[0], strict=True)
    )


def genre_counts(library: Library) -> dict[str, int]:
    """Pieces by node, as `genre:` finds them. A node counts those under it too."""
    taxonomy = library.taxonomy
    # Counted by SQLite: Python would be quicker, but would hold up the window meanwhile.
    found = library.rows(
        f"SELECT d.genres, s.genre, {sure_style(library.threshold)}, count(*)"
        " FROM suggestions s CROSS JOIN decisions d ON d.id = s.id"
        " WHERE s.id NOT IN (SELECT id FROM pieces WHERE removed) GROUP BY 1, 2, 3"
    )
    counts: Counter[str] = Counter()
    for genres, guess, style, count in found:
        slugs = {slug for slug in split_slugs(genres) if slug in taxonomy}
        slugs.update(styles_of(split_slugs(genres), style, taxonomy))
        if guess in taxonomy and genres in ("", f",{taxonomy.domain_of(guess)},"):
            slugs.add(guess)
        counts.update(
            dict.fromkeys({one for slug in slugs for one in taxonomy.lineage(slug)}, count)
        )
    return dict(counts)


def folder_counts(library: Library, within: Path | None = None) -> dict[bytes, int]:
    """Pieces in and below each added folder, or each folder directly `within` another.

    The folder of a file that was added on its own counts as added, so there may be thousands.
    Their paths are left as stored.
    """
    low, high = span(absolute(within)) if within else (b"", b"\xff")
    found = library.rows(
        "SELECT path, is_root, (SELECT count(*) FROM pieces WHERE folder_id = f.id"
        " AND id NOT IN (SELECT id FROM pieces WHERE removed))"
        " FROM folders f WHERE path >= ? AND path < ? ORDER BY path",
        [low, high],
    )
    counts: dict[bytes, int] = {}
    top = None
    for path, is_root, count in found:
        if path == low or not (count or is_root):
            continue
        if top is None or not path.startswith(top):
            top = path[: path.index(low[-1:], len(low)) + 1] if within else path
        counts[top] = counts.get(top, 0) + count
    return counts


def has_recordings(library: Library) -> bool:
    sql = "SELECT 1 FROM pieces WHERE kind = 'recording' AND NOT removed LIMIT 1"
    return bool(library.value(sql))


def confidence_histogram(library: Library, bins: int = 10) -> list[int]:
    """How many undecided pieces have a best guess in each equal step of confidence."""
    counts = dict(
        library.rows(
            f"SELECT min(CAST(confidence * ?1 AS INTEGER), ?1 - 1), count(*) FROM {_LIVE}"
            " AND +s.genre > '' AND +d.genres = '' GROUP BY 1",
            [bins],
        )
    )
    return [counts.get(step, 0) for step in range(bins)]
