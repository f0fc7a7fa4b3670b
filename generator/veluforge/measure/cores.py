"""How many cores a measurement of threads can count on."""

import os
import time
from pathlib import Path

from veluforge.measure.machine import available_cores

_TIMES = Path("/proc/stat")
# OpenMP's threads spin for a while after their work.
_SETTLING_SECONDS, _WATCHED_SECONDS = 0.3, 1
_TOLERATED_CORES = 0.25


def free_cores() -> int:
    """Those that stand idle while this process waits, and one at least. Off Linux, all."""
    if not _TIMES.exists():
        return available_cores()
    time.sleep(_SETTLING_SECONDS)
    before = _idle_seconds()
    time.sleep(_WATCHED_SECONDS)
    return max(1, int((_idle_seconds() - before) / _WATCHED_SECONDS + _TOLERATED_CORES))


def _idle_seconds() -> float:
    ours = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = (line.split() for line in _TIMES.read_text().splitlines())
    return sum(int(row[4]) + int(row[5]) for row in rows if row[0] in ours) / os.sysconf("SC_CLK_TCK")
