"""From measurements to the entries of a record."""

import statistics
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from veluforge.measure.harness import Workload
from veluforge.plan.record import Contest, Record
from veluforge.plan.steps import Steps
from veluforge.tuning.judges import Judge
from veluforge.tuning.race import Result

Choice = TypeVar("Choice", Steps, int, str)

# A scalar multiplication, and the number of field products that strategies count for it.
Yardstick = tuple[Workload, int]


def with_contest(record: Record, name: str, result: Result[Choice]) -> Record:
    contest = Contest(result.runner_up, round(result.margin, 4))
    return replace(record, contests={**record.contests, name: contest})


def push_products(judge: Judge, isogeny: Callable[[int], Workload], yardstick: Yardstick) -> int:
    """One more image, as the products of the yardstick that cost as much. `isogeny` takes a point count."""
    multiplication, products = yardstick
    one, three, unit = (each.values for each in judge.costs([isogeny(1), isogeny(3), multiplication]))
    shares = ((more - less) / 2 / whole for less, more, whole in zip(one, three, unit, strict=True))
    return max(1, round(products * statistics.median(shares)))
