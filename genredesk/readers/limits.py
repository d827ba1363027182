"""How much a file may hold. Each limit is far above real music. The manual lists them."""

from typing import NamedTuple

from genredesk.errors import UnreadableError

MEGABYTE = 1_000_000


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: float) -> None:
        if not amount <= self.most:  # written so that NaN is refused too
            raise UnreadableError(f"over the limit of {self.most:,} {self.unit}")


FILE_BYTES = Limit(64 * MEGABYTE, "bytes in a score file")
UNPACKED_BYTES = Limit(64 * MEGABYTE, "bytes in an unpacked score")
TEXT_BYTES = Limit(16 * MEGABYTE, "bytes in a text file")
MIDI_BYTES = Limit(16 * MEGABYTE, "bytes in a MIDI file")
NOTES = Limit(1_000_000, "notes in a piece")
BEATS = Limit(200_000, "beats in a piece")
PARTS = Limit(1_000, "parts in a piece")
PLAYS = Limit(100, "plays of one repeated passage")
MARKS = Limit(200_000, "chord symbols or changes of time in a piece")
XML_NODES = Limit(2_000_000, "XML elements and attributes")
LINES = Limit(500_000, "lines in a text file")
PASSAGES = Limit(20_000, "repeat signs, or passages as played, in a piece")
TUNES = Limit(30_000, "tunes in a file")
TUNE_CHARACTERS = Limit(250_000, "characters in one tune or chart")
BOOK_NOTES = Limit(8_000_000, "notes in a file")
BOOK_CHORDS = Limit(500_000, "chord symbols in a file")
GUITAR_PRO_BYTES = Limit(2 * MEGABYTE, "bytes in a Guitar Pro file")
GUITAR_PRO_BARS = Limit(5_000, "bars in a Guitar Pro file")
GUITAR_PRO_CELLS = Limit(100_000, "bars in all the tracks of a Guitar Pro file")
GUITAR_PRO_BEATS = Limit(256, "notes one after another in a Guitar Pro bar")
ZIP_MEMBERS = Limit(10_000, "files in a zipped score")
HUMDRUM_FIELDS = Limit(1_000_000, "fields in a Humdrum file")
CUE_BYTES = Limit(MEGABYTE, "bytes in a cue sheet")
CUE_TRACKS = Limit(200, "tracks in a cue sheet")
