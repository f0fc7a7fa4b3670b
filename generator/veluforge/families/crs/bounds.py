"""Bounds on the steps in each direction that give enough keys at the least mean cost."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from veluforge.errors import InputError
from veluforge.families.crs.plan import Direction, WalkPlan
from veluforge.keyspace.rules import GREATEST_BOUND, RANGE
from veluforge.plan.planner import Plan
from veluforge.plan.steps import StepCost
from veluforge.spec import KeySpaceSpec

# Of a degree's positive and negative direction; None for one that has no method.
CostPair = tuple[StepCost | None, StepCost | None]

_USUAL_BITS = 256
_LEAST_BITS_FOR_USUAL = 500
_TYPICAL_RUN = 4


@dataclass(frozen=True)
class _Range:
    """The exponents of one degree."""

    bounds: tuple[int, int] = (0, 0)
    total: float = 0  # the cost of them all

    @property
    def size(self) -> int:
        return sum(self.bounds) + 1

    @property
    def mean(self) -> float:
        return self.total / self.size

    def widened(self, costs: CostPair) -> "_Range | None":
        """With the cheapest exponent that it lacks."""
        up, down = self.bounds
        wider = [
            replace(self, bounds=bounds, total=self.total + cost.of(bounds[side]))
            for side, (cost, bounds) in enumerate(zip(costs, ((up + 1, down), (up, down + 1)), strict=True))
            if cost and bounds[side] <= GREATEST_BOUND
        ]
        return min(wider, key=lambda candidate: candidate.total, default=None)


def tuned_key_space(plan: Plan, bits: int | None = None) -> tuple[KeySpaceSpec, float]:
    """By the record's timings where it has them, and else by the model."""

    def best(way: Direction) -> StepCost | None:
        return min(way.costs.values(), key=lambda cost: cost.of(_TYPICAL_RUN), default=None)

    if bits is None:
        bits = _USUAL_BITS if plan.parameters.bits >= _LEAST_BITS_FOR_USUAL else plan.parameters.bits // 2
    if bits < 1:
        raise InputError("a key space needs 1 bit at least")
    costs = [(best(up), best(down)) for up, down in plan.protocol_as(WalkPlan).directions]
    return cheapest_key_space(f"tuned-{bits}", costs, bits)


def cheapest_key_space(name: str, costs: Sequence[CostPair], bits: int) -> tuple[KeySpaceSpec, float]:
    """One of 2^bits keys or more, and the mean cost of its actions.

    Greedy: each turn widens the degree that adds the least mean cost for a bit.
    """
    ranges = [_Range()] * len(costs)
    offers: list[tuple[float, int, _Range]] = []

    def offer(position: int) -> None:
        now = ranges[position]
        if wider := now.widened(costs[position]):
            heapq.heappush(
                offers, ((wider.mean - now.mean) / math.log2(wider.size / now.size), position, wider)
            )

    for position in range(len(costs)):
        offer(position)
    keys = 1
    while keys.bit_length() <= bits:
        if not offers:
            raise InputError(
                f"these degrees give 2^{math.log2(keys):.1f} keys at most; ask for fewer, or add degrees"
            )
        _, position, wider = heapq.heappop(offers)
        keys = keys // ranges[position].size * wider.size
        ranges[position] = wider
        offer(position)
    up, down = zip(*(chosen.bounds for chosen in ranges), strict=True)
    return KeySpaceSpec(name, RANGE.name, up, negative_bounds=down), sum(chosen.mean for chosen in ranges)
