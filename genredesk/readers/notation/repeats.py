"""Repeat signs and numbered endings, played out. Jumps (D.C., D.S., coda) are not followed."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from genredesk.readers import limits

Span = tuple[float, float]


class _Kind(IntEnum):
    """In the order in which signs on one bar line take effect."""

    END = 0
    DIVIDE = 1
    START = 2
    ENDING = 3


class _Sign(NamedTuple):
    beat: float
    kind: _Kind
    numbers: tuple[int, ...] = ()  # an end's count of plays, or the plays that take an ending


@dataclass(slots=True)
class _Passage:
    start: float
    marked: bool = False  # begun by a repeat sign
    plays: int = 1
    turn: float = 0.0  # where its latest end sign stands
    endings: list[_Sign] = field(default_factory=list)

    def spans(self, stop: float) -> list[Span]:
        if self.plays == 1 or not self.endings:
            return [(self.start, stop)] * self.plays
        edges = [ending.beat for ending in self.endings] + [stop]
        taken = {
            play: (edges[place], edges[place + 1])
            for place, ending in enumerate(self.endings)
            for play in ending.numbers
        }
        spans = []
        for play in range(1, max([self.plays, *taken]) + 1):
            spans.append((self.start, edges[0]))
            spans.append(taken.get(play, (stop, stop)))
        return spans

    def goes_on_with(self, ending: _Sign | None) -> bool:
        return ending is not None and ending.numbers[0] > self.endings[-1].numbers[0]

    def last_ending_stop(self, next_sign: _Sign) -> float:
        """A last ending that nothing closes is as long as the first."""
        if len(self.endings) == 1:
            return self.turn
        if next_sign.kind is _Kind.DIVIDE:
            return next_sign.beat
        first_length = self.endings[1].beat - self.endings[0].beat
        return min(next_sign.beat, max(self.turn, self.endings[-1].beat + first_length))


class Repeats:
    """Collects the signs of a score. The same sign may come from each of its parts."""

    def __init__(self) -> None:
        self._signs: set[_Sign] = set()

    def start(self, beat: float) -> None:
        self._add(beat, _Kind.START)

    def end(self, beat: float, plays: int = 2) -> None:
        limits.PLAYS.check(plays)
        self._add(beat, _Kind.END, (max(plays, 1),))

    def ending(self, beat: float, label: str) -> None:
        """The label says which plays take the ending, as in "1", "1, 2." or "1-3"."""
        plays: set[int] = set()
        for first, last in re.findall(r"(\d{1,9})(?:\.? ?[-–] ?(\d{1,9}))?", label[:200]):
            limits.PLAYS.check(int(last or first))
            plays.update(range(max(int(first), 1), int(last or first) + 1))
        if plays:
            self._add(beat, _Kind.ENDING, tuple(sorted(plays)))

    def divide(self, beat: float) -> None:
        """Ends a last ending. A repeat with no start sign goes back no further than this."""
        self._add(beat, _Kind.DIVIDE)

    def _add(self, beat: float, kind: _Kind, numbers: tuple[int, ...] = ()) -> None:
        self._signs.add(_Sign(round(beat, 5), kind, numbers))
        limits.PASSAGES.check(len(self._signs))

    def spans(self, length: float) -> list[Span]:
        """The stretches of the written music, in the order in which they are played."""
        signs = sorted(sign for sign in self._signs if 0 <= sign.beat <= length + 1e-4)
        signs.append(_Sign(length, _Kind.START))
        spans: list[Span] = []
        passage = _Passage(0.0)
        endings = {sign.beat: sign for sign in signs if sign.kind is _Kind.ENDING}
        for sign in signs:
            ending_here = endings.get(sign.beat) if sign.kind is not _Kind.START else None
            if passage.plays > 1 and not passage.goes_on_with(ending_here):
                stop = passage.last_ending_stop(sign)
                spans += passage.spans(stop)
                passage = _Passage(stop)
            passage = _take(sign, passage, spans)
            limits.PASSAGES.check(len(spans))
        return _joined(spans)


def _take(sign: _Sign, passage: _Passage, spans: list[Span]) -> _Passage:
    """Applies a sign. Gives the passage that goes on after it."""
    if sign.kind is _Kind.ENDING:
        passage.endings.append(sign)
        return passage
    if sign.kind is _Kind.END:
        passage.plays = max(passage.plays, sign.numbers[0])
        passage.turn = sign.beat
        if passage.endings:
            return passage
    elif sign.kind is _Kind.DIVIDE and (passage.marked or passage.endings):
        return passage
    spans += passage.spans(sign.beat)
    return _Passage(sign.beat, marked=sign.kind is _Kind.START)


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in spans:
        if joined and joined[-1][1] == start:
            joined[-1] = (joined[-1][0], stop)
        elif stop > start:
            joined.append((start, stop))
    return joined
