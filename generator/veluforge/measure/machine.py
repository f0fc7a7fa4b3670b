"""The circumstances of a measurement."""

import os
from typing import Any

from veluforge.cpu import host_cpu
from veluforge.library import toolchain
from veluforge.measure.harness import clock_name, ticks_per_second


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def describe_machine() -> dict[str, Any]:
    return {
        "cpu": host_cpu().name,
        "cores": available_cores(),
        "compiler": toolchain.compiler_version(),
        "clock": clock_name(),
        "ticks_per_second": round(ticks_per_second()),
        "load_average": round(os.getloadavg()[0], 2),
    }
