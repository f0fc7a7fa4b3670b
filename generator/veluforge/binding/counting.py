"""The number of a curve's points, and the order of one. The library does the arithmetic on points."""

import ctypes
import math
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from veluforge.binding.fields import FpCodec
from veluforge.binding.native import require
from veluforge.binding.orders import Powers, factorised, power_table, product_of
from veluforge.binding.points import Point
from veluforge.errors import InputError

if TYPE_CHECKING:
    from veluforge.binding.curves import Curve

# By the size of the field: up to the first the points are listed, from the second on a count can be tested
# on random points, and up to the third it can be searched for.
_LISTED_UP_TO, _TESTED_FROM, _SEARCHED_UP_TO = 2**8, 2**20, 2**64
_GUESSED_BELOW = 2**16
_UNKNOWN = (
    "the number of the curve's points is not known, as it is ordinary and the field has more than 2^64 "
    "elements; give it to set_order"
)


def required_count(curve: "Curve") -> int:
    if (count := _count(curve)) is None:
        raise InputError(_UNKNOWN)
    return count


def has_count(curve: "Curve", count: int) -> bool:
    """A wrong count passes a round with probability below 64/√q, and all of them below 2^-128."""
    size = curve._codec.size
    if (size + 1 - count) ** 2 > 4 * size:
        return False
    if size < _TESTED_FROM:
        return count == _count(curve)
    sides = ((curve, count), (curve.quadratic_twist(), 2 * size + 2 - count))
    rounds = -(-128 // ((size.bit_length() - 1) // 2 - 6))
    return not any(_killer(side, n) * side.random_point() for _ in range(rounds) for side, n in sides)


def point_order(point: Point) -> int:
    curve, native = point.curve(), point._codec.native
    if (count := _count(curve)) is None:
        powers = _guesses(point._codec.size.bit_length())
        if product_of(powers) * point:
            raise InputError(f"the point's order is not smooth enough to guess, and {_UNKNOWN}")
        return _order_by_halves(point, powers)
    return _order_dividing(point, *factorised(native, _killer(curve, count)))


def _killer(curve: "Curve", count: int) -> int:
    """A supersingular curve's group over F_p² is the square of a cyclic one."""
    p, root = curve._codec.native.p, math.isqrt(count)
    return root if curve._codec.parts == 2 and root**2 == count and root in (p - 1, p + 1) else count


def _order_dividing(point: Point, powers: Powers, rest: int) -> int:
    """`rest` is the part of the multiple that is not factored."""
    codec = point._codec
    small = {prime: exponent for prime, exponent in powers.items() if prime < 2**32}
    large = {prime: exponent for prime, exponent in powers.items() if prime not in small}
    if rest > 1 and product_of(powers) * point:
        raise InputError(
            f"the point's order is not smooth: it shares a factor with a composite of {rest.bit_length()} "
            "bits that has no prime below 2^24"
        )
    large_part = _order_by_halves(product_of(small) * point, large) if large else 1
    exponents, on_line = (ctypes.c_uint32 * len(small))(), (large_part * point)._on_x_line()
    function = codec.curve_function("order_vartime")
    require(function(exponents, on_line, point.curve()._equation, *power_table(codec.native, small)))
    return large_part * product_of(dict(zip(small, exponents, strict=True)))


def _order_by_halves(point: Point, powers: Powers) -> int:
    """For a multiple that the library's own search cannot take."""
    items = list(powers.items())
    if not point:
        return 1
    if len(items) == 1:
        order, prime = 1, items[0][0]
        while point:
            order, point = order * prime, prime * point
        return order
    low, high = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
    return _order_by_halves(product_of(high) * point, low) * _order_by_halves(product_of(low) * point, high)


@cache
def _guesses(bits: int) -> Powers:
    """Any power of 2, 3 and 5, and every other prime power below the bound."""
    from veluforge.spec.integers import primes_between

    return {
        prime: bits if prime <= 5 else int(math.log(_GUESSED_BELOW, prime))
        for prime in map(int, primes_between(2, _GUESSED_BELOW))
    }


def _count(curve: "Curve") -> int | None:
    if curve._count is None:
        curve._count = _found_count(curve)
    return curve._count


def _found_count(curve: "Curve") -> int | None:
    codec, native = curve._codec, curve._codec.native
    size, p = codec.size, native.p
    if size <= _LISTED_UP_TO:
        xs = range(p) if codec.parts == 1 else product(range(p), repeat=2)
        return 1 + sum(len(curve.lift_x(x, all=True)) for x in xs)
    traces = [0] if native.manifest.trace is None else [0, int(native.manifest.trace, 16)]
    for trace in traces if size >= _TESTED_FROM else ():
        own = trace if codec.parts == 1 else trace**2 - 2 * p
        for count in dict.fromkeys((size + 1 - own, size + 1 + own)):
            if has_count(curve, count):
                return count
    if codec.parts == 2 and curve.A[1] == 0 and p <= _SEARCHED_UP_TO:
        own = (p + 1 - required_count(type(curve)(FpCodec(native), curve.A[0]))) ** 2 - 2 * p
        return size + 1 + (own if curve._is_twist else -own)
    return _searched_count(curve) if size <= _SEARCHED_UP_TO else None


def _searched_count(curve: "Curve") -> int:
    """Mestre's method: the orders of points on the curve and on its twist leave one trace in the end."""
    from sympy.ntheory.modular import solve_congruence

    size, sides = curve._codec.size, ((1, curve), (-1, curve.quadratic_twist()))
    bound, trace, modulus = math.isqrt(4 * size), 0, 1
    while True:
        for sign, side in sides:
            point = side.random_point()
            multiple = _multiple_between(point, size + 1 - bound, size + 1 + bound)
            order = _order_dividing(point, *factorised(curve._codec.native, multiple))
            trace, modulus = map(int, solve_congruence((trace, modulus), (sign * (size + 1), order)))
            least = (trace + bound) % modulus - bound
            if least + modulus > bound:
                return size + 1 - least


def _multiple_between(point: Point, least: int, most: int) -> int:
    """A multiple of the point's order, by baby steps and giant steps through a range that has one."""
    reach = math.isqrt(most - least) // 2 + 1
    babies, walker = {}, 0 * point
    for step in range(reach + 1):
        babies[walker.x() if walker else None] = step
        walker += point
    middle, stride = least + reach, (2 * reach + 1) * point
    walker = middle * point
    while (near := babies.get(walker.x() if walker else None)) is None:
        middle, walker = middle + 2 * reach + 1, walker + stride
    return middle + near if (middle - near) * point else middle - near
