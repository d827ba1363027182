"""Work for the pool's tests, in a module that a worker can import."""

import os
import time

from genredesk.errors import GenreDeskError
from genredesk.jobs.pool import WHOLE_BATCH


def shout(items, beat):
    for index, item in enumerate(items):
        beat(index)
        if item == "crash":
            os._exit(9)
        if item == "hang":
            time.sleep(600)
        if item == "refuse":
            raise GenreDeskError("no model")
    beat(WHOLE_BATCH)
    if "poison" in items:
        raise ValueError
    return [item.upper() for item in items]
