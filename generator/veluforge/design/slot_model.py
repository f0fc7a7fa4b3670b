"""The cost of the deterministic action, the same for every key, as in runtime/csidh/deterministic.h."""

import math
from array import array
from functools import cache
from itertools import accumulate

from veluforge.design.prices import Prices
from veluforge.design.rounds import LeafCosts, Leaves, RoundCosts, RoundModel, packed_leaf
from veluforge.design.rules import Batch, Batches, batch_bits, key_bits
from veluforge.keyspace.rules import DETERMINISTIC
from veluforge.parameters import Parameters

# At this price for new points, a round's strategy has just one group.
_NO_NEW_POINTS = 2.0**40
_WIDEST_BATCH = 40
_BISECTIONS = 14
# Guesses at how many pushes and chains a strategy spends on a slot.
_ROUGH_SHARES = ((2, 8), (3, 8), (2, 16), (3, 16))


class SlotModel:
    rule = DETERMINISTIC.name

    def __init__(self, parameters: Parameters, prices: Prices) -> None:
        self.degrees, self._prices = parameters.degrees, prices
        self._fixed = prices.elligator + prices.inversion + 2 * prices.torsion.products * prices.chain_product
        self._strategy = RoundModel(RoundCosts(1, _NO_NEW_POINTS, 0, 0, 0), samples=1)
        self._slot = cache(self._make_slot)

    def cost(self, batches: Batches) -> float:
        slots = [
            self._slot(first + t, width - bound + 1) for first, width, bound in batches for t in range(bound)
        ]
        codomains = sum(codomain for codomain, _, _ in slots)
        return self._fixed + codomains + self._strategy.mean_cost([leaves for _, _, leaves in slots])

    def most_bits(self) -> float:
        return len(self.degrees) * math.log2(3)

    def seeds(self, bits: float) -> list[Batches]:
        """Key spaces of at least `bits`, which is `most_bits` at most. The cheapest is first."""
        return sorted({self._guess(bits, *shares): None for shares in _ROUGH_SHARES}, key=self.cost)

    def _guess(self, bits: float, pushes: float, chains: float) -> Batches:
        """Gives a bit of key the least price at which the most profitable batches have enough bits."""
        count = len(self.degrees)
        options: list[list[tuple[Batch, float, float]]] = [[(Batch(n, 1, 0), 0, 0)] for n in range(count)]
        for spread in range(1, min(_WIDEST_BATCH, count) + 1):
            slots = (self._slot(first, spread) for first in range(count - spread + 1))
            rough = (own + pushes * costs.pushing_one + chains * costs.multiplying for own, costs, _ in slots)
            before = list(accumulate(rough, initial=0.0))
            for first in range(count - spread + 1):
                for width in range(spread, min(_WIDEST_BATCH, count - first) + 1):
                    bound = width - spread + 1
                    size, cost = batch_bits(self.rule, width, bound), before[first + bound] - before[first]
                    options[first].append((Batch(first, width, bound), size, cost))
        found = tuple(Batch(n, 1, 1) for n in range(count))
        low, high = 0.0, math.log(self.cost(found))
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if key_bits(self.rule, guess := _most_profitable(options, math.exp(middle))) >= bits:
                found, high = guess, middle
            else:
                low = middle
        return found

    def _make_slot(self, first: int, width: int) -> tuple[float, LeafCosts, Leaves]:
        """The kernel and codomain, the other costs, and those as a strategy's leaf."""
        degrees, prices = self.degrees[first : first + width], self._prices
        isogeny = prices.isogeny(degrees[0], degrees[-1])
        chain = max(prices.chain_products[degree] for degree in degrees)
        guide = LeafCosts(chain, isogeny.guide_push, 2 * isogeny.guide_push)
        # A round's new points are spared the chains of its leaves. These are not, so that counts as padding.
        multiplying = chain * prices.chain_product
        charge = LeafCosts(multiplying, isogeny.push, 2 * isogeny.push, padding=multiplying)
        return isogeny.codomain, charge, Leaves(2 * packed_leaf(guide, charge), array("i", [1]).tobytes())


def _most_profitable(options: list[list[tuple[Batch, float, float]]], price: float) -> Batches:
    """`options` has the batches that start at each degree, with their bits and costs."""
    best: list[tuple[float, Batches]] = [(0, ())] * (len(options) + 1)
    for first in reversed(range(len(options))):
        profit, batch = max(
            (price * size - cost + best[first + batch.width][0], batch)
            for batch, size, cost in options[first]
        )
        best[first] = profit, (batch, *best[first + batch.width][1])
    return best[0][1]
