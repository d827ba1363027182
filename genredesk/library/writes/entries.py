"""A file's genre as the journal stores it."""

import json
from typing import NamedTuple

from genredesk.audiotags.genre_edits import Snapshot


class JournalEntry(NamedTuple):
    snapshot: Snapshot
    suggested: list[str]  # those of its genres that are GenreDesk's own opinion

    def encode(self) -> str:
        texts, fields, _ = self.snapshot
        return json.dumps([texts, fields, self.suggested], default=bytes.hex, separators=(",", ":"))

    @classmethod
    def decode(cls, text: str) -> "JournalEntry":
        texts, blocks, suggested = json.loads(text)
        fields = {
            block: placed and [(place, bytes.fromhex(field)) for place, field in placed]
            for block, placed in blocks.items()
        }
        return cls(Snapshot(texts, fields), suggested)
