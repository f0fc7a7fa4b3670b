"""First guesses at a key space: the exact optimum of rough prices, for each limit on the number of rounds."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from veluforge.design.action_model import ActionModel
from veluforge.design.rules import Batch, Batches, batch_bits, key_bits
from veluforge.keyspace.rules import GREATEST_BOUND, rule_named

_WIDEST_BATCH = 24
_BISECTIONS = 9
_ROUNDS_RATIO = 1.07
# More rounds are tried until this many limits in a row have brought nothing.
_PATIENCE = 4
# Cost grows about as this power of the bits, which lets guesses of unequal size be compared.
_COST_GROWTH = 1.7


def most_bits(model: ActionModel) -> float:
    return len(model.degrees) * batch_bits(model.rule, 1, GREATEST_BOUND)


def seeds(model: ActionModel, bits: float) -> list[Batches]:
    """Key spaces of at least `bits`, which is `most_bits` at most. The most promising is first."""
    scores: dict[Batches, float] = {}
    best, fruitless, price = math.inf, 0, model.rough_price(len(model.degrees) - 1, 1)
    for rounds in _round_limits():
        guesser = _Guesser(model, rounds)
        if guesser.most_bits() < bits:
            continue
        guess, price = guesser.cheapest(bits, price)
        scores[guess] = model.cost(guess) * (bits / key_bits(model.rule, guess)) ** _COST_GROWTH
        best, fruitless = (scores[guess], 0) if scores[guess] < best else (best, fruitless + 1)
        if fruitless == _PATIENCE:
            break
    return sorted(scores, key=scores.__getitem__)


def _round_limits() -> Iterator[int]:
    rounds = 1
    while rounds < 2 * GREATEST_BOUND:
        yield rounds
        rounds = max(rounds + 1, int(rounds * _ROUNDS_RATIO))


class _Guesser:
    """Gives a bit of key a price. Then each batch has a best bound, and the best cuts are a shortest path."""

    def __init__(self, model: ActionModel, rounds: int) -> None:
        self._model = model
        self._caps = [_cap(degree, rounds) for degree in model.degrees]
        self._widest = min(_WIDEST_BATCH, len(model.degrees)) if rule_named(model.rule).has_batches else 1

    def most_bits(self) -> float:
        return math.fsum(batch_bits(self._model.rule, 1, cap) for cap in self._caps)

    def cheapest(self, bits: float, price: float) -> tuple[Batches, float]:
        """The guess at the least price that buys enough bits, and that price. `price` is a first try."""

        def is_enough(guess: Batches) -> bool:
            return key_bits(self._model.rule, guess) >= bits

        low = high = price
        while not is_enough(found := self._at_price(high)):
            low, high = high, 2 * high
        while low == high and is_enough(guess := self._at_price(low := high / 2)):
            found, high = guess, low
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            if is_enough(guess := self._at_price(middle)):
                found, high = guess, middle
            else:
                low = middle
        return found, high

    def _at_price(self, price: float) -> Batches:
        model, count = self._model, len(self._model.degrees)
        profits, choices = [0.0] * (count + 1), [Batch(0, 0, 0)] * count
        for first in reversed(range(count)):
            profits[first], choices[first] = profits[first + 1], Batch(first, 1, 0)
            widest = 1 if model.degrees[first] == 2 else min(self._widest, count - first)
            for width in range(1, widest + 1):
                step = model.rough_price(first, width) / price
                bound = _best_bound(model.rule, width, self._caps[first], step)
                profit = batch_bits(model.rule, width, bound) - bound * step + profits[first + width]
                if profit > profits[first]:
                    profits[first], choices[first] = profit, Batch(first, width, bound)
        batches, first = [], 0
        while first < count:
            batches.append(choices[first])
            first += choices[first].width
        return tuple(batches)


def _best_bound(rule: str, width: int, cap: int, step: float) -> int:
    """The first bound from which one more gives fewer bits than `step`."""
    if batch_bits(rule, width, cap) - batch_bits(rule, width, cap - 1) >= step:
        return cap
    return bisect_left(
        range(cap), True, key=lambda m: batch_bits(rule, width, m + 1) - batch_bits(rule, width, m) < step
    )


def _cap(degree: int, rounds: int) -> int:
    """The steps that so many rounds are likely to give. Degree 2 needs no rounds."""
    if degree == 2:
        return GREATEST_BOUND
    likely = rounds * (1 - 1 / degree) - math.sqrt(rounds * (degree - 1)) / degree
    return max(1, min(GREATEST_BOUND, round(likely)))
