"""Checks of a start curve y^2 = x^3 + Ax^2 + x."""

import random
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import gmpy2

from veluforge.errors import SpecError

Integer = Any  # an int or an mpz
Point = tuple[Integer, Integer]

_COUNT_POINTS_BELOW = 1 << 12


def reduced_start(p: int, start_a: int) -> int:
    if not -p < start_a < p:
        raise SpecError("start_A must be below p in absolute value")
    if (start_a * start_a - 4) % p == 0:
        raise SpecError("start_A is 2 or -2, so the start curve is singular; choose another")
    return start_a % p


def require_supersingular(p: int, a: int, family: str) -> None:
    if not fits_trace(p, a, 0):
        raise SpecError(f"start_A gives an ordinary curve, but the {family} family needs a supersingular one")


def fits_trace(p: int, a: int, trace: int) -> bool:
    """Exact for small p; otherwise a test of the orders of a few points of the curve and of its twist.

    One side is not enough, nor are small x: on special curves all of those can have small orders.
    """

    def side(x: int) -> int:
        return int(gmpy2.legendre(x * (x * (x + a) + 1), p))

    if p < _COUNT_POINTS_BELOW:
        return -sum(map(side, range(p))) == trace
    points, draws = 16 if p.bit_length() < 128 else 1, random.Random(a * p)

    def on_side(sign: int) -> Iterator[int]:
        return (x for _ in count() if side(x := draws.randrange(1, p)) == sign)

    for sign in (1, -1):
        for x in islice(on_side(sign), points):
            if multiple(gmpy2.mpz(p), a, (x, 1), p + 1 - sign * trace)[1]:
                return False
    return True


def multiple(p: Integer, a: int, point: Point, scalar: int) -> Point:
    """By Montgomery's ladder, for a point (x : z) with x and z other than 0."""
    x, z = point
    low: Point = (1, 0)
    high = point
    for bit in bin(scalar)[2:]:
        (x0, z0), (x1, z1) = (high, low) if bit == "1" else (low, high)
        total = ((x0 * x1 - z0 * z1) % p) ** 2 * z % p, ((x0 * z1 - z0 * x1) % p) ** 2 * x % p
        xx, zz, xz = x0 * x0 % p, z0 * z0 % p, x0 * z0 % p
        double = ((xx - zz) ** 2 % p, 4 * xz * (xx + a * xz + zz) % p)
        low, high = (total, double) if bit == "1" else (double, total)
    return low
