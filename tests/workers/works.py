"""Work for the pool's tests, in a module that a worker can import."""

import os
import time

from genredesk.errors import GenreDeskError
from genredesk.workers.pool import WHOLE_BATCH, in_time


def shout(items, beat):
    results = []
    for index, item in in_time(items):
        beat(index)
        results.append(item.upper())
        if item == "slow":
            time.sleep(0.5)
        if item == "crash":
            os._exit(9)
        if item == "hang":
            time.sleep(600)
        if item == "refuse":
            raise GenreDeskError("no model")
    beat(WHOLE_BATCH)
    if "POISON" in results:
        raise ValueError
    return results
