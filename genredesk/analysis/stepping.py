"""Work on a piece that pauses between its steps, so that many pieces can go through it in step.

A piece takes some thousand small numpy calls, whose code does not fit in the processor's caches.
Taking one step for many pieces before the next is some percent quicker than piece by piece.
"""

from collections.abc import Generator, Iterable
from typing import TypeVar

Result = TypeVar("Result")
# Pieces stay in step only if each pauses equally often, whichever way it takes.
Steps = Generator[None, None, Result]


def in_step(works: Iterable[Steps[Result]]) -> list[Result]:
    going = dict(enumerate(works))
    results: dict[int, Result] = {}
    while going:
        for place, work in list(going.items()):
            try:
                next(work)
            except StopIteration as end:
                results[place] = end.value
                del going[place]
    return [results[place] for place in sorted(results)]


def finish(work: Steps[Result]) -> Result:
    return in_step([work])[0]
