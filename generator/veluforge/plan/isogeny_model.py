"""The cost of an isogeny, as the phases of tasks in runtime/isogeny, and the steps that minimise it."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from veluforge.plan.costs import Costs
from veluforge.plan.polynomial_model import PolynomialModel
from veluforge.plan.steps import Crossovers, Steps
from veluforge.status import Method

# An action pushes this many points through its average isogeny.
TYPICAL_POINTS = 2

_LARGEST_TABLE_J = 64
_LEAST_TREE_J = 8
_MOST_CANDIDATES = 40
# Threads must promise this much of the time on one, or the degree stays on one.
_WORTH_THREADS = 0.85

Phases = list[list[float]]


def critical_path(phases: Iterable[Sequence[float]], threads: int, phase_cost: float = 0) -> float:
    """How long the phases take when each free thread starts the next task."""
    total = 0.0
    for tasks in phases:
        if threads == 1 or len(tasks) < 2:
            total += sum(tasks)
            continue
        busy_until = [0.0] * threads
        for task in tasks:
            heapq.heapreplace(busy_until, busy_until[0] + task)
        total += max(busy_until) + phase_cost
    return total


class IsogenyModel:
    def __init__(self, costs: Costs, crossovers: Crossovers) -> None:
        self.costs = costs
        self.crossovers = crossovers
        self._polynomials = PolynomialModel(costs, crossovers)
        self._monomials = cache(self._projective_monomials)

    def cost(self, degree: int, steps: Steps, points: int = TYPICAL_POINTS) -> float:
        """Of the codomain and that many images."""
        return critical_path(self._phases(degree, steps, points), steps.threads, self.costs.phase)

    def push_products(self, degree: int, steps: Steps) -> int:
        """One more image, as the number of products in a scalar multiplication that take as long."""
        return round(6 * (self.cost(degree, steps, 1) - self.cost(degree, steps, 0)) / self.costs.xadd)

    def ranked(self, degree: int, points: int = TYPICAL_POINTS) -> list[Steps]:
        """The candidates for one thread, best first."""
        candidates = [Steps()]
        for j in _baby_step_counts(degree):
            methods = [Method.TABLE, Method.AFFINE_TABLE] if j <= _LARGEST_TABLE_J else []
            methods += [Method.TREE] if j >= _LEAST_TREE_J else []
            candidates += [Steps((degree - 1) // (4 * j), j, method) for method in methods]
        return sorted(candidates, key=lambda steps: self.cost(degree, steps, points))

    def ranked_schedules(self, degree: int, serial: Sequence[Steps], threads: int) -> list[Steps]:
        """Ways to share out each of some serial steps, best first."""
        candidates = {
            replace(
                steps, threads=threads, parts=min(parts, steps.i) or 1, slices=min(slices, steps.j or slices)
            )
            for steps in serial
            for parts in (1, (threads + 5) // 6, (threads + 1) // 2, threads)
            for slices in (1, (threads + 1) // 2, threads)
        }
        return sorted(candidates, key=lambda steps: (self.cost(degree, steps), repr(steps)))

    def schedules(self, degree: int, thread_counts: Iterable[int]) -> list[Steps]:
        """The best steps for one thread, then for each count that is worth using."""
        serial = self.ranked(degree)
        chosen = serial[:1]
        alone = self.cost(degree, chosen[0])
        if alone > 20 * self.costs.phase:
            for threads in thread_counts:
                best = self.ranked_schedules(degree, serial[:2], threads)[0]
                if self.cost(degree, best) < _WORTH_THREADS * alone:
                    chosen.append(best)
        return chosen

    def _phases(self, degree: int, steps: Steps, points: int) -> Phases:
        c, polynomials, j = self.costs, self._polynomials, steps.j
        leftovers, bits = steps.leftovers(degree), degree.bit_length()
        stretches = min(leftovers, 1 if j else steps.slices)
        stretch = leftovers / (stretches or 1)
        finish = points * 2 * (c.sqr + c.mul) + 2 * (bits * c.sqr + degree.bit_count() * c.mul)
        rest = [stretch * (4 * c.mul + 2 * c.add)] * points * stretches + [stretch * 2 * c.mul] * stretches
        ladders = 0 if steps.threads == 1 else 3 * bits * c.xadd
        multiples = [stretch * c.xadd + ladders] * stretches
        if not j:
            return [multiples, rest, [finish - c.xadd]]

        slices, parts = steps.slices, steps.parts
        piece, part = -(-j // slices), -(-steps.i // parts)
        babies = piece * (c.xadd + 3 * c.sqr + 3 * c.mul + 8 * c.add) + ladders
        multiples = [babies] * slices + [steps.i / slices * c.xadd + ladders] * slices + multiples
        point_slice = 2 * (c.mul + c.sqr) + piece * (4 * c.mul + 2 * c.add) + polynomials.mul_all(piece, 2)
        factors = [self._prepare(steps, part)] * parts + [point_slice] * points * slices
        phases = [multiples, factors + [polynomials.mul_all(piece, 1)] * slices + rest]
        while slices > 1:
            joins = [polynomials.mul(2 * piece + 1, 2 * piece + 1)] * points + [
                polynomials.mul(piece + 1, piece + 1)
            ]
            phases.append([join for join in joins for _ in range(slices // 2)])
            slices, piece = (slices + 1) // 2, 2 * piece
        even, odd = self._evaluate(steps, part, j + 1), self._evaluate(steps, part, j)
        phases.append([even, odd] * points * parts + [even + (2 * j - 1) * c.mul] * 2 * parts)
        combine = (4 if steps.method == Method.TABLE else 3) * c.mul + 2 * c.add
        return [*phases, [part * combine] * points * parts + [part * 2 * c.mul] * parts, [finish]]

    def _prepare(self, steps: Steps, part: int) -> float:
        c = self.costs
        if steps.method == Method.TABLE:
            return part * self._monomials(steps.j)
        normalising = c.inv + (4 * part - 3) * c.mul + part * c.sqr
        if steps.method == Method.TREE:
            return normalising + self._polynomials.tree_build(part, steps.j + 1)
        return normalising + part * (steps.j // 2 * c.sqr + (steps.j - 1) // 2 * c.mul)

    def _evaluate(self, steps: Steps, part: int, length: int) -> float:
        if steps.method == Method.TABLE:
            return part * self.costs.dot(length)
        if steps.method == Method.TREE:
            return self._polynomials.tree_evaluate(part, steps.j + 1)
        return part * (self.costs.dot(length - 1) + self.costs.add)

    def _projective_monomials(self, degree: int) -> float:
        c, half = self.costs, degree // 2
        if degree == 1:
            return 2 * c.sqr
        return self._monomials(half) + (half + 1) * c.sqr + half * c.mul + degree % 2 * (degree + 1) * c.mul


def _baby_step_counts(degree: int) -> list[int]:
    """Values of #J around the balanced one. A wide range is thinned to those that leave least to K."""
    balanced = math.sqrt(degree) / 2
    least, most = max(1, int(balanced / 8)), min((degree - 1) // 4, int(2 * balanced) + 1)
    if most < least:
        return []
    edges = sorted(
        {round(least * ((most + 1) / least) ** (n / _MOST_CANDIDATES)) for n in range(_MOST_CANDIDATES + 1)}
    )
    spans = (range(start, min(end, start + 64)) for start, end in pairwise(edges))
    return [min(span, key=lambda j: (degree - 1) % (4 * j)) for span in spans]
