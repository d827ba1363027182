"""A spreadsheet's text, and whether a guess at its encoding is good enough to store letters by."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.text import CODE_PAGES, guess_encodings

# Excel also offers "CSV (MS-DOS)", whose code page is never that of a score.
SPREADSHEET_CODE_PAGES = CODE_PAGES | {"cp850": "Western European, MS-DOS"}

# On CSV files in 22 languages, no guess that cleared both of these was wrong.
_FEWEST_BYTES = 20  # beyond ASCII
_CLOSEST_RIVAL = 0.9  # of the best guess's confidence

_ASCII = bytes(range(128))
_SAMPLES = 8
_LONGEST_SAMPLE = 60


class EncodingDoubtError(GenreDeskError):
    """Letters that would be stored read otherwise in an encoding that is about as likely."""

    def __init__(self, samples: Mapping[int, bytes], encodings: list[str]) -> None:
        self.samples = samples  # by line
        self.encodings = encodings  # those that can read the samples, the likeliest first
        line, sample = next(iter(samples.items()))
        readings: dict[str, str] = {}
        for encoding in encodings:
            readings.setdefault(shown(sample, encoding), encoding)
        ways = ", or ".join(
            f'"{text}" in {encoding} ({SPREADSHEET_CODE_PAGES.get(encoding, "Unicode")})'
            for text, encoding in list(readings.items())[:3]
        )
        super().__init__(f"its encoding is in doubt; nothing was imported. Line {line} has {ways}")


def shown(sample: bytes, encoding: str) -> str:
    """The part of a cell where its letters beyond ASCII begin."""
    text = " ".join(sample.decode(encoding, "replace").split())
    first = next((place for place, letter in enumerate(text) if not letter.isascii()), 0)
    return text[max(first - _LONGEST_SAMPLE // 2, 0) :][:_LONGEST_SAMPLE]


class SavedText:
    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        """Without an `encoding`, the likeliest is taken."""
        self.rivals: list[str] = []  # the other encodings that it may well be in
        if encoding is None:
            if not (guesses := guess_encodings(data, SPREADSHEET_CODE_PAGES)):
                raise UnreadableError("it is not text; save it as CSV in UTF-8")
            encoding, best = guesses[0]
            if not guesses[0].is_unicode:
                beyond_ascii = len(data.translate(None, _ASCII))
                is_short = beyond_ascii < _FEWEST_BYTES
                close = [name for name, score in guesses if score >= _CLOSEST_RIVAL * best]
                self.rivals = list(SPREADSHEET_CODE_PAGES) if is_short else close
                # Rows pasted into a UTF-8 file make it invalid, and the rest is UTF-8 still.
                if len(data) - len(data.decode("utf-8", "ignore").encode()) < beyond_ascii / 2:
                    self.rivals.append("utf-8")
        self.encoding = encoding
        try:
            self.text = data.decode(encoding).lstrip("\ufeff")
        except LookupError:
            raise UnreadableError(f"no encoding is called {encoding}") from None
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise UnreadableError(f"line {line} is not {encoding}") from None

    @classmethod
    def read(cls, file: Path, encoding: str | None, most_bytes: int) -> Self:
        with file.open("rb") as source:
            data = source.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise UnreadableError(f"it is larger than {most_bytes >> 20} MB")
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise UnreadableError("this is a workbook; save it as CSV first")
        return cls(data, encoding)

    def check(self, stored: Mapping[int, str], recognised: Collection[str]) -> None:
        """Raises EncodingDoubtError if a rival reads any text to be `stored`, by line, otherwise.

        Text that the library has `recognised`, such as a path, rules out those that misread it.
        """
        if not self.rivals:
            return
        rivals = [r for r in self.rivals if all(self._reads_alike(text, r) for text in recognised)]
        samples: dict[int, bytes] = {}
        for line, text in stored.items():
            if len(samples) < _SAMPLES and not all(self._reads_alike(text, r) for r in rivals):
                samples[line] = text.encode(self.encoding, "replace")
        if samples:
            # The cells alone tell more than the file, in which ASCII drowns them.
            guesses = guess_encodings(b" ".join(samples.values()), SPREADSHEET_CODE_PAGES)
            encodings = [*(guess.encoding for guess in guesses), self.encoding]
            raise EncodingDoubtError(samples, list(dict.fromkeys(encodings)))

    def _reads_alike(self, text: str, rival: str) -> bool:
        return text.isascii() or text == text.encode(self.encoding, "replace").decode(
            rival, "replace"
        )
