"""What the `ifma` back end's operations cost, in ticks fitted on a Zen 5, and which way it takes for each."""

import functools
from dataclasses import dataclass

LANES = 8
WIDE_FROM_LIMBS = 12
NEVER = 2**32 - 1


@dataclass(frozen=True)
class Ticks:
    mul: float
    sqr: float
    add: float
    acc_mul: float
    acc_add: float
    acc_reduce: float


@dataclass(frozen=True)
class Choices:
    wide: bool
    muls_from: int
    sqrs_from: int
    dots_from: tuple[int, ...]


@functools.cache
def choices(limbs: int) -> Choices:
    return Choices(limbs >= WIDE_FROM_LIMBS, 3, 3, (16, 4, 2, 2, 2, 2, 2, 2))
