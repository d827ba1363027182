"""The two things that are done to a file's genre: setting it, and putting an earlier one back."""

from collections.abc import Sequence

from genredesk.audiotags.genre_edits import Snapshot, TaggedFile
from genredesk.audiotags.read import split_genres
from genredesk.audiotags.safe_write import Change
from genredesk.audiotags.tag_block import UnwritableError


class GenreChangedError(UnwritableError):
    """Someone else has chosen the file's genre since, so another try would fare no better."""


def readings(genres: Sequence[str], separator: str) -> list[list[str]]:
    """How these genres read once written: as a list, or joined where the format has none."""
    return [split_genres(genres), split_genres([separator.join(genres)])]


def set_genres(file: TaggedFile, genres: Sequence[str], separator: str) -> Change:
    return Change(
        file.edits_to_set(genres, separator),
        lambda written: next(iter(written.texts.values()), []) in readings(genres, separator),
    )


def put_back(file: TaggedFile, left: Snapshot, wanted: Snapshot) -> Change | None:
    """From the genre as GenreDesk `left` it. A block that was changed since stays as it is."""
    now = file.snapshot
    if not now.agrees_with(left):
        if now.agrees_with(wanted):
            return None
        found = "; ".join(now.genres) or "nothing"
        raise GenreChangedError(f"its genre has been changed since, to {found}, and stays so")
    changed = blocks_changed(now, left)
    return Change(
        file.edits_to_restore(wanted, changed),
        lambda written: bool(changed) or written.agrees_with(wanted),
    )


def blocks_changed(now: Snapshot, left: Snapshot) -> set[str]:
    # Taggers rebuild ID3v1 at every save, and blank a genre that they have no number for.
    kinds = now.texts.keys() | (left.texts.keys() - {"ID3v1"})
    differing = {kind for kind in kinds if now.texts.get(kind) != left.texts.get(kind)}
    return set() if now.fields == left.fields else differing
