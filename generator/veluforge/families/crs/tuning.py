"""Timing both methods of stepping on ordinary curves, for each degree and direction."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from veluforge.api.status import Status, StepMethod
from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native, require
from veluforge.binding.progress import run_with_progress
from veluforge.families.crs.plan import Direction, WalkPlan
from veluforge.families.crs.tables import Tables
from veluforge.measure.harness import ticks_per_second
from veluforge.plan.steps import StepCost, StepCosts
from veluforge.tuning.degrees import TICKS_PER_SECOND

# A run has two steps at least, and lasts about this long.
_RUN_SECONDS = 0.02
# By the model: a longer step is not timed, nor a slow one that is far behind the other method.
_LONGEST_STEP_SECONDS = 4
_SLOW_STEP_SECONDS = 0.05
_FAR_BEHIND = 4


def time_degrees(
    native: Native, walk: WalkPlan, known: Mapping[int, object], progress: Callable[[str, float], None]
) -> Iterator[tuple[int, dict[int, StepCosts]]]:
    """For each degree that is not `known`, the ticks of each eigenvalue's steps."""
    pairs = [pair for pair in walk.directions if pair[0].degree not in known]
    by_elkies = [way.degree for pair in pairs for way in pair if StepMethod.ELKIES in _worth_timing(way)]
    tables = Tables(native).pointers(by_elkies, lambda done: progress("modular polynomials", done))
    total, done = sum(pair[0].degree for pair in pairs), 0
    for pair in pairs:
        progress(f"steps of degree {pair[0].degree}", done / total)
        done += pair[0].degree
        runs = {
            way.eigenvalue: {method: _time_run(native, tables, way, method) for method in _worth_timing(way)}
            for way in pair
        }
        yield (
            pair[0].degree,
            {
                value: {method: cost for method, cost in costs.items() if cost}
                for value, costs in runs.items()
            },
        )


def _worth_timing(way: Direction) -> list[StepMethod]:
    seconds = {method: cost.each / TICKS_PER_SECOND for method, cost in way.costs.items()}
    limit = min(
        _LONGEST_STEP_SECONDS, max(_SLOW_STEP_SECONDS, _FAR_BEHIND * min(seconds.values(), default=0))
    )
    return [method for method in seconds if seconds[method] <= limit]


def _time_run(native: Native, tables: Any, way: Direction, method: StepMethod) -> StepCost | None:
    """The progress hook splits one run into its first step and the rest. None if the steps degenerate.

    The clock is the thread's own, since a run is too long to escape the scheduler.
    """
    count = max(2, math.ceil(_RUN_SECONDS * TICKS_PER_SECOND / way.costs[method].each))
    curve = FpCodec(native).pack_curve(int(native.manifest.start_a or "0", 16))
    marks: dict[str, float] = {}

    def mark(done: int, total: int) -> None:
        marks.setdefault("later steps" if done else "first step", time.thread_time())

    def call(context: Any) -> int:
        status = native.step_vartime(context, tables, curve, curve, way.degree, way.eigenvalue, count, method)
        marks["end"] = time.thread_time()
        return int(status)

    status = run_with_progress(native, call, count * way.costs[method].each / 100, mark)
    if status == Status.ERROR_METHOD:
        return None
    require(status)
    each = (marks["end"] - marks["later steps"]) / (count - 1)
    first = max(0.0, marks["later steps"] - marks["first step"] - each)
    return StepCost(round(first * ticks_per_second()), max(1, round(each * ticks_per_second())))
