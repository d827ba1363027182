"""Which pieces the table shows, and in what order."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.search import browse
from genredesk.library.search.browse import Sort
from genredesk.library.search.lists import SmartList

IdArray = NDArray[np.int64]
NO_IDS: IdArray = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Scope:
    """A list, a genre, a folder, or some pieces in an order of their own."""

    title: str = SmartList.ALL.label
    smart_list: SmartList = SmartList.ALL
    genre: str | None = None
    folder: Path | None = None
    only: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Listing:
    scope: Scope
    query: str = ""
    sort: str = Sort.ADDED
    descending: bool = False

    def find(self, library: Library) -> IdArray:
        scope = self.scope
        ids = browse.find(
            library,
            self.query,
            smart_list=scope.smart_list,
            genre=scope.genre,
            folder=scope.folder,
            sort=self.sort,
            descending=self.descending,
        )
        if scope.only is None:
            return ids
        only = np.array(scope.only, np.int64)
        return only[np.isin(only, ids)] if self.sort == Sort.ADDED else ids[np.isin(ids, only)]
