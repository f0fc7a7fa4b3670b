"""Improving a key space by the full model.

Each pass prices every small change alone. Combinations of up to three that keep enough keys are then tried,
in the order of their promised gain.
"""

import statistics
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from veluforge.design.rules import Batches, CostModel, key_bits, make_batches
from veluforge.keyspace.rules import rule_named

# A degree may pass from one batch to another this far away, moving the cuts between them.
_FARTHEST_TRANSFER = 3
_COMBINED_CHANGES = 48
_MOST_MISSES = 40

# For some batches: the index, and what is added to the width and to the bound.
Change = tuple[tuple[int, int, int], ...]


class _Priced(NamedTuple):
    change: Change
    cost: float
    bits: float


def descend(model: CostModel, start: Batches, bits: float, trials: int) -> Batches:
    """Stops at a local optimum, or after the pass in which it has used the model `trials` times."""
    best, least = start, model.cost(start)
    while trials > 0:
        before, size = best, key_bits(model.rule, best)
        priced = [
            _Priced(change, model.cost(changed) - least, key_bits(model.rule, changed) - size)
            for change in _changes(model, best)
            if (changed := _apply(model.rule, best, change))
        ]
        trials -= len(priced)
        misses, touched = 0, set[int]()
        for change in _promising(priced, size - bits):
            indices = {index for index, _, _ in change}
            if (
                indices & touched
                or not (changed := _apply(model.rule, best, change))
                or key_bits(model.rule, changed) < bits
            ):
                continue
            trials -= 1
            if (cost := model.cost(changed)) < least:
                best, least, touched = changed, cost, touched | indices
            elif (misses := misses + 1) == _MOST_MISSES:
                break
        if best == before:
            break
    return best


def _changes(model: CostModel, batches: Batches) -> Iterator[Change]:
    first_odd = int(model.degrees[0] == 2)
    for index, batch in enumerate(batches):
        # Steps of degree 2 come in pairs.
        sizes = {1, 2 if index < first_odd else 1, batch.bound // 16 or 1}
        yield from (((index, 0, sign * size),) for size in sorted(sizes) for sign in (1, -1))
    if rule_named(model.rule).has_batches:
        for low, high in combinations(range(first_odd, len(batches)), 2):
            if high - low <= _FARTHEST_TRANSFER and (batches[low].bound or batches[high].bound):
                yield from (((low, sign, 0), (high, -sign, 0)) for sign in (1, -1))


def _promising(priced: list[_Priced], spare_bits: float) -> list[Change]:
    rates = [one.cost / one.bits for one in priced if len(one.change) == 1]
    rate = statistics.median(rates) if rates else 0
    raising, lowering = (
        sorted(
            (one for one in priced if (one.bits > 0) == up),
            key=lambda one: one.cost / one.bits if up else one.cost - rate * one.bits,
        )
        for up in (True, False)
    )
    useful = raising[: _COMBINED_CHANGES // 2] + lowering[: _COMBINED_CHANGES // 2]
    nothing = _Priced((), 0, 0)
    sums = {
        a.change + b.change + c.change: a.cost + b.cost + c.cost
        for a, b, c in combinations([*useful, nothing, nothing], 3)
        if a.cost + b.cost + c.cost < 0 and a.bits + b.bits + c.bits + spare_bits >= 0
    }
    return sorted(sums, key=sums.__getitem__)


def _apply(rule: str, batches: Batches, change: Change) -> Batches | None:
    widths, bounds = [batch.width for batch in batches], [batch.bound for batch in batches]
    for index, width, bound in change:
        widths[index] += width
        bounds[index] += bound
    if not all(
        w > 0 and 0 <= m <= rule_named(rule).greatest_bound(w) for w, m in zip(widths, bounds, strict=True)
    ):
        return None
    return make_batches(widths, bounds)
