"""Timing whole commands."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

import genredesk

TOOLS = Path(sys.executable).parent


def compile_source() -> None:
    """As installing does, and as the peers have. A checkout may be set to keep no bytecode."""
    compileall.compile_dir(genredesk.__path__[0], quiet=1)


def timed(*command: str | Path) -> tuple[float, float]:
    """Seconds by the clock and of processor time, which a busy machine disturbs less."""
    os.sync()
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used
