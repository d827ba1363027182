"""One block of tags in a file, seen as a list of fields that are never decoded.

mutagen reads tags, but saving with it rewrites every field, and loses what it cannot parse. So
each format's module only cuts its block into fields and puts it together again.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from genredesk.errors import GenreDeskError


class UnwritableError(GenreDeskError):
    """A file's genre cannot be written. The message is the cause, without the path."""


class Edit(NamedTuple):
    """Puts `data` in place of a range of the old file's bytes."""

    start: int
    end: int
    data: bytes

    @property
    def growth(self) -> int:
        return len(self.data) - (self.end - self.start)


class Size(NamedTuple):
    """A number in the file that counts bytes which include the block's."""

    at: int
    width: int
    order: Literal["little", "big"]


class TagBlock(ABC):
    kind: str  # as in Recording.blocks
    version = ""  # fields of one version mean nothing in another
    fields: list[bytes] | None = None  # None while the file has no such block
    seed: Sequence[bytes] = ()  # what a new block starts with
    sizes: Sequence[Size] = ()
    foreign = False  # a block that does not belong here is kept true, but never given a genre

    @abstractmethod
    def is_genre(self, field: bytes) -> bool: ...

    @abstractmethod
    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        """The fields that hold these genres. Only a format without lists needs the separator."""

    @abstractmethod
    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        """What gives the block these fields, or with None removes it."""

    def unread_genres(self) -> list[str]:
        """What its genre fields hold, as best it shows, for when mutagen reads none there."""
        return []


def damaged(what: str) -> UnwritableError:
    return UnwritableError(f"its {what} is damaged, so it cannot be changed safely")


def little(number: int, width: int = 4) -> bytes:
    return number.to_bytes(width, "little")


def big(number: int, width: int = 4) -> bytes:
    return number.to_bytes(width, "big")
