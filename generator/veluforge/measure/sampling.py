"""Interleaved samples, so that a machine whose speed drifts treats every workload alike."""

import math
import random
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from veluforge.measure.harness import Workload, ticks_per_second

Key = TypeVar("Key")

# Long enough to hide the clock, and short enough that most samples escape the scheduler.
SAMPLE_SECONDS = 2e-4
_LONG_CALL_SECONDS = 0.25


@dataclass(frozen=True)
class Samples:
    """Ticks per call, in the order of the rounds."""

    values: tuple[float, ...]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.values) == 1:
            return self.median, self.median
        lower, _, upper = statistics.quantiles(self.values, method="inclusive")
        return lower, upper

    def over(self, other: "Samples") -> "Samples":
        """The ratio in each round."""
        return Samples(tuple(a / b for a, b in zip(self.values, other.values, strict=True)))

    def scaled(self, factor: float) -> "Samples":
        return Samples(tuple(factor * value for value in self.values))

    def to_json(self) -> dict[str, Any]:
        return {"median": self.median, "quartiles": list(self.quartiles), "samples": list(self.values)}


def calibrate(workload: Workload) -> tuple[int, float]:
    """Warms a workload up. Returns the repeats that fill a sample, and the ticks of one call."""
    wanted, repeats = SAMPLE_SECONDS * ticks_per_second(), 1
    elapsed = workload(1)
    if elapsed < _LONG_CALL_SECONDS * ticks_per_second():
        while (elapsed := min(elapsed, workload(repeats))) < wanted / 4:
            repeats, elapsed = 4 * repeats, math.inf
    return math.ceil(wanted * repeats / elapsed), elapsed / repeats


def interleave(
    workloads: Mapping[Key, Workload], seconds: float, least_rounds: int = 3, most_rounds: int = 201
) -> dict[Key, Samples]:
    """One sample of each workload a round, in shuffled order, for about `seconds`."""
    deadline, shuffler = time.monotonic() + seconds, random.Random(0)
    repeats = {key: calibrate(workload)[0] for key, workload in workloads.items()}
    values: dict[Key, list[float]] = {key: [] for key in workloads}
    for done in range(most_rounds):
        if done >= least_rounds and time.monotonic() > deadline:
            break
        for key in shuffled(list(workloads), shuffler):
            values[key].append(workloads[key](repeats[key]) / repeats[key])
    return {key: Samples(tuple(taken)) for key, taken in values.items()}


def shuffled(items: Sequence[Key], shuffler: random.Random) -> list[Key]:
    return shuffler.sample(items, len(items))
