"""The two metrics. A judge gets candidates in the model's order, and keeps the first unless it is beaten."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from veluforge.binding.native import Native
from veluforge.measure.counts import Counter
from veluforge.measure.harness import Workload, by_processor_time, ticks_per_second
from veluforge.measure.sampling import Samples, calibrate, interleave
from veluforge.plan.costs import Costs
from veluforge.tuning.race import MARGIN, Candidate, Result, race

_LEAST_SAMPLES, _MOST_SAMPLES = 16, 300
_SAMPLES_PER_CANDIDATE = 4
_COSTS_SECONDS = 0.1


class Judge(Protocol):
    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Result[Candidate]:
        """Spends about `seconds` at most, and drops the last candidates if that is too short for all."""

    def costs(self, workloads: Sequence[Workload]) -> list[Samples]:
        """Of one call of each, side by side."""


class Bench(NamedTuple):
    """What a family measures with."""

    native: Native
    judge: Judge
    product_costs: Costs | None  # if the judge counts products, and does not time


class ByTime:
    def __init__(self, *, threaded: bool = False, margin: float = MARGIN) -> None:
        self._margin = margin
        self._threaded = threaded

    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Result[Candidate]:
        if len(candidates) == 1:
            return Result(candidates[0])
        workloads = [workload(candidate) for candidate in candidates]
        if not self._threaded:
            workloads = [by_processor_time(each) for each in workloads]
        repeats, ticks = calibrate(workloads[0])
        budget = min(
            max(int(seconds * ticks_per_second() / (repeats * ticks)), _LEAST_SAMPLES), _MOST_SAMPLES
        )

        entrants = range(min(len(candidates), budget // _SAMPLES_PER_CANDIDATE))
        found = race(entrants, lambda index: workloads[index](repeats), budget, self._margin)
        assert found.runner_up is not None
        return Result(candidates[found.winner], candidates[found.runner_up], found.margin)

    def costs(self, workloads: Sequence[Workload]) -> list[Samples]:
        timed = dict(enumerate(map(by_processor_time, workloads)))
        return list(interleave(timed, _COSTS_SECONDS, most_rounds=_MOST_SAMPLES // 20 + 3).values())


class ByProducts:
    """Needs workloads on the counter's library. The result does not depend on any clock."""

    def __init__(self, counter: Counter, inversion_products: float, products_per_second: float) -> None:
        self._counter = counter
        self._inversion_products = inversion_products
        self._products_per_second = products_per_second

    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Result[Candidate]:
        costs: list[float] = []
        for candidate in candidates:
            costs.append(self._products(workload(candidate)))
            if len(costs) > 1 and sum(costs) > seconds * self._products_per_second:
                break
        best, *others = sorted(range(len(costs)), key=costs.__getitem__)
        if not others:
            return Result(candidates[best])
        return Result(candidates[best], candidates[others[0]], costs[others[0]] / costs[best] - 1)

    def costs(self, workloads: Sequence[Workload]) -> list[Samples]:
        return [Samples((self._products(workload),)) for workload in workloads]

    def _products(self, workload: Workload) -> float:
        counts = self._counter.count(workload)
        return counts.products + counts.inv * self._inversion_products
