"""Key spaces as the optimiser sees them: a rule, and the degrees cut into batches with a bound each."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, Protocol

from veluforge.keyspace import rules
from veluforge.keyspace.rules import rule_named
from veluforge.parameters import KeySpace
from veluforge.spec import KeySpaceSpec

RULES = tuple(rule.name for rule in rules.RULES.values() if not rule.has_negative_bounds)


class Batch(NamedTuple):
    first: int  # among the spec's degrees
    width: int  # 1 unless the rule has batches
    bound: int


Batches = tuple[Batch, ...]


class CostModel(Protocol):
    """What an action costs, for the key spaces of one rule."""

    degrees: tuple[int, ...]
    rule: str

    def cost(self, batches: Batches) -> float: ...


@lru_cache(maxsize=1 << 18)
def batch_bits(rule: str, width: int, bound: int) -> float:
    return math.log2(rule_named(rule).keys(width, bound))


def key_bits(rule: str, batches: Batches) -> float:
    return math.fsum(batch_bits(rule, width, bound) for _, width, bound in batches)


def make_batches(widths: Sequence[int], bounds: Sequence[int]) -> Batches:
    return tuple(map(Batch, accumulate(widths, initial=0), widths, bounds))


def batches_of(space: KeySpace) -> Batches:
    return make_batches(space.batch_sizes, space.batch_bounds)


def key_space_spec(name: str, rule: str, batches: Batches) -> KeySpaceSpec:
    _, widths, bounds = zip(*batches, strict=True)
    if rule_named(rule).has_batches:
        return KeySpaceSpec(name, rule, batch_sizes=widths, batch_bounds=bounds)
    return KeySpaceSpec(name, rule, bounds)
