"""Which pieces to ask a person about first, so that the answers teach most.

This is margin sampling (Scheffer, Decomain and Wrobel 2001), spread over albums and artists.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

_ASKED_BEFORE = 0.95  # what is left of a group's worth after each question about it
_APART = 3  # other questions, at least, between two about one group


def doubt(probabilities: Iterable[float]) -> float:
    """From 0, where one answer has it all, to 1, where the best two tie."""
    best, second = heapq.nlargest(2, [*probabilities, 0, 0])
    return 1 - (best - second)


def question_order(doubts: Sequence[float], groups: Sequence[str]) -> list[int]:
    """Pieces on the line between two genres first, since those are what moves the line."""
    waiting: dict[str, list[int]] = defaultdict(list)
    for row in sorted(range(len(doubts)), key=doubts.__getitem__):
        waiting[groups[row]].append(row)
    ready = [(-doubts[rows[-1]], rows[-1], 1.0) for rows in waiting.values()]
    heapq.heapify(ready)
    resting: deque[tuple[int, tuple[float, int, float]]] = deque()
    order: list[int] = []
    while ready or resting:
        if resting and (not ready or resting[0][0] <= len(order)):
            heapq.heappush(ready, resting.popleft()[1])
        _, row, keenness = heapq.heappop(ready)
        rows = waiting[groups[row]]
        order.append(rows.pop())
        if rows:
            keenness *= _ASKED_BEFORE
            resting.append(
                (len(order) + _APART, (-doubts[rows[-1]] * keenness, rows[-1], keenness))
            )
    return order
