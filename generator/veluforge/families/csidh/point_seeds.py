"""dCTIDH's point seeds for a supersingular curve and p above 2^32, as in runtime/csidh/point_seed.h."""

import math
from functools import lru_cache
from itertools import count

import gmpy2

from veluforge.parameters.curves import Point, multiple


def is_point_seed(p: int, a: int, degrees: tuple[int, ...], u: int) -> bool:
    """Is [(p + 1)/degree]P finite for each degree and both of u's Elligator points P?"""
    modulus, cofactor = gmpy2.mpz(p), (p + 1) // math.prod(degrees)

    def has_order(point: Point, factors: tuple[int, ...]) -> bool:
        if point[1] == 0 or len(factors) == 1:
            return bool(point[1])
        lower, upper = factors[: len(factors) // 2], factors[len(factors) // 2 :]
        halves = ((lower, upper), (upper, lower))
        return all(has_order(multiple(modulus, a, point, math.prod(other)), own) for own, other in halves)

    # For A = 0, the point with x = -u has the order of that with x = u.
    points = [(a, u * u - 1), (-a * u * u, u * u - 1)] if a else [(u, 1)]
    return u > 1 and all(has_order(multiple(modulus, a, point, cofactor), degrees) for point in points)


@lru_cache(maxsize=8)
def least_point_seed(p: int, a: int, degrees: tuple[int, ...]) -> int:
    return next(u for u in count(2) if is_point_seed(p, a, degrees, u))
