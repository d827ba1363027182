"""Files that hold many tunes, where one bad tune must not sink the rest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from genredesk.errors import UnreadableError
from genredesk.piece import Kind, Piece
from genredesk.readers import limits

Tune = TypeVar("Tune")


def read_book(
    tunes: Sequence[Tune], read_tune: Callable[[Tune], Piece], title_of: Callable[[Tune], str]
) -> list[Piece]:
    limits.TUNES.check(len(tunes))
    if len(tunes) == 1:
        return [read_tune(tunes[0])]
    pieces = []
    notes = marks = 0
    for tune in tunes:
        try:
            piece = read_tune(tune)
        except UnreadableError as error:
            piece = Piece(Kind.SCORE, title=title_of(tune), error=str(error))
        pieces.append(piece)
        notes += sum(map(len, piece.parts))
        marks += len(piece.chords) + len(piece.metres) + len(piece.tempos)
        limits.BOOK_NOTES.check(notes)
        limits.BOOK_CHORDS.check(marks)
    return pieces
