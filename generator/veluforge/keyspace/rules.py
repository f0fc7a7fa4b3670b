"""The rules that say which exponents a private key may have. Stored keys depend on them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from veluforge.errors import SpecError
from veluforge.wording import unknown_choice

if TYPE_CHECKING:
    from random import Random

GREATEST_BOUND = 32767


class Rule:
    """-m <= e <= m for the bound m. A batch has one degree unless the rule has batches."""

    name = "symmetric"
    has_batches = False
    has_negative_bounds = False
    is_deterministic = False
    stride = 1  # between the exponents that a degree may have
    # For the action in constant time: the points of a round, and whether a batch's earlier steps and
    # its last one may be dummies.
    sides = 2
    dummies = (False, True)

    def greatest_bound(self, width: int) -> int:
        return GREATEST_BOUND

    def exponents(self, bound: int, negative_bound: int = 0) -> range:
        """Those that one degree of a batch may have."""
        return range(-bound, bound + 1, self.stride)

    def keys_by_support(self, width: int, bound: int) -> list[int]:
        """How many keys of a batch have 0, 1, 2, ... exponents that are not 0."""
        zeros = int(0 in self.exponents(bound))
        return [zeros, self.keys(width, bound) - zeros]

    def keys(self, width: int, bound: int, negative_bound: int = 0) -> int:
        """Of one batch."""
        return len(self.exponents(bound, negative_bound))

    def chances(self, width: int, bound: int) -> list[tuple[int, float]]:
        """How one exponent of a uniform key is distributed, in ascending order."""
        values = self.exponents(bound)
        return [(value, 1 / len(values)) for value in values]

    def draw(self, rng: "Random", width: int, bound: int, negative_bound: int = 0) -> list[int]:
        """For measurements. Uniform, but that the zeros in a batch are not in proportion."""
        return [rng.choice(self.exponents(bound, negative_bound))]

    def broken_limit(
        self, degrees: Sequence[int], exponents: Sequence[int], bound: int, negative_bound: int = 0
    ) -> str | None:
        """Of one batch. The words do not repeat an exponent, since they may be logged."""
        allowed = self.exponents(bound, negative_bound)
        if not allowed[0] <= exponents[0] <= allowed[-1]:
            return f"the exponent of degree {degrees[0]} must be from {allowed[0]} to {allowed[-1]}"
        if exponents[0] not in allowed:
            return f"the exponent of degree {degrees[0]} must be {'odd' if bound % 2 else 'even'}"
        return None


class _Nonnegative(Rule):
    """0 <= e <= m"""

    name, sides, dummies = "nonnegative", 1, (True, True)

    def exponents(self, bound: int, negative_bound: int = 0) -> range:
        return range(bound + 1)


class _Parity(Rule):
    """-m <= e <= m and e = m mod 2"""

    name, stride, dummies = "parity", 2, (False, False)


class _Range(Rule):
    """-n <= e <= m for the negative bound n"""

    name, has_negative_bounds = "range", True

    def exponents(self, bound: int, negative_bound: int = 0) -> range:
        return range(-negative_bound, bound + 1)


class _Batch(Rule):
    """The |e| of a batch sum to m at most."""

    name, has_batches = "batch", True

    def keys_by_support(self, width: int, bound: int) -> list[int]:
        counts = [1]
        for k in range(min(width, bound)):  # 2^k binom(width, k) binom(bound, k)
            counts.append(counts[-1] * 2 * (width - k) * (bound - k) // (k + 1) ** 2)
        return counts

    def keys(self, width: int, bound: int, negative_bound: int = 0) -> int:
        return sum(self.keys_by_support(width, bound))

    def chances(self, width: int, bound: int) -> list[tuple[int, float]]:
        total = self.keys(width, bound)
        return [(value, self.keys(width - 1, bound - abs(value)) / total) for value in self.exponents(bound)]

    def draw(self, rng: "Random", width: int, bound: int, negative_bound: int = 0) -> list[int]:
        bars = [-1, *sorted(rng.sample(range(bound + width), width))]
        return [rng.choice((1, -1)) * (right - left - 1) for left, right in pairwise(bars)]

    def broken_limit(
        self, degrees: Sequence[int], exponents: Sequence[int], bound: int, negative_bound: int = 0
    ) -> str | None:
        if len(degrees) > 1 and sum(map(abs, exponents)) > bound:
            span = f"{degrees[0]} to {degrees[-1]}"
            return f"the sizes of the exponents of degrees {span} must sum to {bound} at most"
        return super().broken_limit(degrees, exponents, bound)


class _Deterministic(_Batch):
    """-1 <= e <= 1, and at most m of a batch are not 0."""

    name, is_deterministic = "deterministic", True

    def greatest_bound(self, width: int) -> int:
        return width

    def exponents(self, bound: int, negative_bound: int = 0) -> range:
        return super().exponents(min(bound, 1))

    def keys_by_support(self, width: int, bound: int) -> list[int]:
        return [math.comb(width, k) << k for k in range(min(width, bound) + 1)]

    def draw(self, rng: "Random", width: int, bound: int, negative_bound: int = 0) -> list[int]:
        used = rng.sample(range(width), bound)
        return [rng.choice((1, -1)) * (place in used) for place in range(width)]

    def broken_limit(
        self, degrees: Sequence[int], exponents: Sequence[int], bound: int, negative_bound: int = 0
    ) -> str | None:
        if max(map(abs, exponents)) > 1:
            return f"the exponents of degrees {degrees[0]} to {degrees[-1]} must be -1, 0 or 1"
        return super().broken_limit(degrees, exponents, bound)


SYMMETRIC, NONNEGATIVE, PARITY, RANGE = Rule(), _Nonnegative(), _Parity(), _Range()
BATCH, DETERMINISTIC = _Batch(), _Deterministic()
RULES = {rule.name: rule for rule in (SYMMETRIC, NONNEGATIVE, PARITY, BATCH, DETERMINISTIC, RANGE)}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise SpecError(unknown_choice("rule", name, RULES))
    return RULES[name]
