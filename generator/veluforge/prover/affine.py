"""Values that follow one variable: constants, copies, complements, and masks made of a carry."""

from collections.abc import Iterable
from typing import NamedTuple

from veluforge.prover.system import CONSTANT, Monomial, Polynomial, System, collect
from veluforge.prover.trace import ONE, divide


class Affine(NamedTuple):
    """offset + slope*variable. A constant has slope 0 and the variable ONE."""

    offset: int
    slope: int = 0
    variable: int = ONE


def sum_of_products(products: Iterable[tuple[int, Affine, Affine]]) -> Polynomial:
    parts: list[tuple[Monomial, int]] = []
    for factor, (a, b, x), (c, d, y) in products:
        parts += ((x, ONE), factor * b * c), (CONSTANT, factor * a * c)
        if d:
            parts += ((max(x, y), min(x, y)), factor * b * d), ((y, ONE), factor * a * d)
    return collect(parts)


def split_affine(system: System, total: Polynomial, radix: int) -> tuple[Affine, Affine] | None:
    """Both parts without new variables, if the total is a constant, never overflows or follows a bit."""
    offset = total.get(CONSTANT, 0)
    if len(total) > 1 + (CONSTANT in total):
        return None
    variable, second = max(total, default=CONSTANT)
    if second != ONE:
        return None
    slope = 0 if variable == ONE else total[variable, ONE]
    least, most = system.interval(total)
    high = divide(least, radix)[1]
    if high == divide(most, radix)[1]:
        return Affine(offset - radix * high, slope, variable), Affine(high)
    start, end = system.ranges[variable]
    if end != start + 1:
        return None
    parts = zip(divide(offset + slope * start, radix), divide(offset + slope * end, radix), strict=True)
    low_part, high_part = (Affine(at - (to - at) * start, to - at, variable) for at, to in parts)
    return low_part, high_part
