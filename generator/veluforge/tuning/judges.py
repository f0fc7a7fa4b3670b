"""The two metrics. A judge gets candidates in the model's order, and keeps the first unless it is beaten."""

from collections.abc import Callable, Sequence
from typing import Protocol

from veluforge.measure.counts import Counter
from veluforge.measure.harness import Workload, by_processor_time, ticks_per_second
from veluforge.measure.sampling import calibrate
from veluforge.tuning.race import MARGIN, Candidate, race

_LEAST_SAMPLES, _MOST_SAMPLES = 16, 300
_SAMPLES_PER_CANDIDATE = 4


class Judge(Protocol):
    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Candidate:
        """Spends about `seconds` at most, and drops the last candidates if that is too short for all."""


class ByTime:
    def __init__(self, *, threaded: bool = False, margin: float = MARGIN) -> None:
        self._margin = margin
        self._threaded = threaded

    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Candidate:
        if len(candidates) == 1:
            return candidates[0]
        workloads = [workload(candidate) for candidate in candidates]
        if not self._threaded:
            workloads = [by_processor_time(each) for each in workloads]
        repeats, ticks = calibrate(workloads[0])
        budget = min(
            max(int(seconds * ticks_per_second() / (repeats * ticks)), _LEAST_SAMPLES), _MOST_SAMPLES
        )

        entrants = range(min(len(candidates), budget // _SAMPLES_PER_CANDIDATE))
        return candidates[race(entrants, lambda index: workloads[index](repeats), budget, self._margin)]


class ByProducts:
    """Needs workloads on the counter's library. The result does not depend on any clock."""

    def __init__(self, counter: Counter, inversion_products: float, products_per_second: float) -> None:
        self._counter = counter
        self._inversion_products = inversion_products
        self._products_per_second = products_per_second

    def best(
        self, candidates: Sequence[Candidate], workload: Callable[[Candidate], Workload], seconds: float
    ) -> Candidate:
        costs: list[float] = []
        for candidate in candidates:
            counts = self._counter.count(workload(candidate))
            costs.append(counts.products + counts.inv * self._inversion_products)
            if sum(costs) > seconds * self._products_per_second:
                break
        return candidates[costs.index(min(costs))]
