"""Start curves y^2 = x^3 + Ax^2 + x: the derived ones, and checks of given ones."""

import random
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import gmpy2

from veluforge.errors import SpecError
from veluforge.spec import Spec

Integer = Any  # an int or an mpz
Point = tuple[Integer, Integer]

_COUNT_POINTS_BELOW = 1 << 12


def start_curve(spec: Spec, family: str) -> int | None:
    """The coefficient A of the start curve, or None if the family has none and the spec gives none."""
    p = spec.p
    derived = None
    if family == "csidh":
        derived = 0
    elif family == "csurf":
        derived = int(3 * gmpy2.invert(gmpy2.powmod(2, (p + 1) // 4, p), p) % p)
    if spec.start_a is None or spec.start_a == derived:
        return derived
    if not -p < spec.start_a < p:
        raise SpecError("start_A must be below p in absolute value")
    a = spec.start_a % p
    if (a * a - 4) % p == 0:
        raise SpecError("start_A is 2 or -2, so the start curve is singular; choose another")
    if family == "crs" and spec.trace is not None:
        if not _fits_trace(p, a, spec.trace):
            hint = "its sign is wrong" if _fits_trace(p, a, -spec.trace) else "it is p + 1 - #E(F_p)"
            raise SpecError(f"trace is not the trace of the curve with this start_A; {hint}")
    elif family not in ("field", "crs") and not _fits_trace(p, a, 0):
        raise SpecError(f"start_A gives an ordinary curve, but the {family} family needs a supersingular one")
    if family == "csidh" and gmpy2.legendre(a * a - 4, p) == 1:
        raise SpecError("start_A is on the surface, but csidh keys are on the floor; leave start_A out")
    if family == "csurf" and not gmpy2.legendre(a + 2, p) == gmpy2.legendre(a - 2, p) == 1:
        raise SpecError("csurf needs start_A + 2 and start_A - 2 to be squares; leave start_A out")
    return a


def _fits_trace(p: int, a: int, trace: int) -> bool:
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
