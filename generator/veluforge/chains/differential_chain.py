"""Differential addition chains, for multiplying an x-only point by a degree."""

from dataclasses import dataclass
from functools import lru_cache
from math import isqrt

MAX_LENGTH = 64
_RADIUS = 4096  # the search is exhaustive for degrees below 10,000

# The largest b that so many steps can reach: Fibonacci numbers.
_REACH = [2, 3]
while len(_REACH) <= MAX_LENGTH:
    _REACH.append(_REACH[-2] + _REACH[-1])


@dataclass(frozen=True)
class DifferentialChain:
    """From (a, b, c) = (1, 2, 3) to c = degree, in `length` differential additions.

    Step k reads bit k of `bits`: 0 goes to (b, c, b+c), with difference a;
    1 goes to (a, c, a+c), with difference b.
    """

    length: int
    bits: int


@lru_cache(maxsize=4096)
def search(degree: int) -> DifferentialChain:
    """A chain for an odd prime below 2^32: a shortest one below 10,000, and a short one above."""
    if degree % 2 == 0 or not 3 <= degree < 1 << 32:
        raise ValueError(f"a differential chain needs an odd prime below 2^32, not {degree}")
    # The last triple (a, degree - a, degree) fixes the chain. The best have a near degree / phi^2.
    golden = (3 * degree - isqrt(5 * degree * degree)) // 2
    downwards = range(min(golden, degree // 2), max(golden - _RADIUS, 0), -1)
    upwards = range(golden + 1, min(golden + _RADIUS, degree // 2) + 1)
    best, most_steps = None, MAX_LENGTH
    for a in (*downwards, *upwards):
        if chain := _walk_back(a, degree - a, most_steps):
            best, most_steps = chain, chain.length - 1
    if best is None:
        raise ValueError(f"found no differential chain of at most {MAX_LENGTH} steps for {degree}")
    return best


def _walk_back(a: int, b: int, most_steps: int) -> DifferentialChain | None:
    bits = 0
    for steps_left in range(most_steps, -1, -1):
        if b == 2 and a == 1:
            return DifferentialChain(most_steps - steps_left, bits)
        if b > _REACH[steps_left]:
            break
        b -= a
        if b < a:
            a, b, bits = b, a, 2 * bits
        else:
            bits = 2 * bits + 1
    return None
