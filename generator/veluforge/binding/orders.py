"""Scalars and smooth orders, as the library takes them."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from veluforge.api.status import MAX_DEGREE
from veluforge.binding.native import Native, integer
from veluforge.errors import InputError

Powers = Mapping[int, int]  # exponents, by ascending prime

# What trial division leaves is split up to this size, which takes a moment.
_MOST_SPLIT_BITS = 80


def scalar_bytes(number: int) -> tuple[bytes, int]:
    """The arguments `scalar` and `bits`, for a number that is not negative."""
    return number.to_bytes(number.bit_length() // 8 + 1, "little"), number.bit_length()


def product_of(powers: Powers) -> int:
    return math.prod(prime**exponent for prime, exponent in powers.items())


def power_table(native: Native, powers: Powers) -> tuple[Any, int]:
    """The arguments `order` and `factors`."""
    return (native.prime_power * len(powers))(*powers.items()), len(powers)


def positive(value: object, what: str) -> int:
    if (number := integer(value, what)) < 1:
        raise InputError(f"{what} must be positive")
    return number


def smooth_powers(native: Native, value: object, what: str) -> Powers:
    number = positive(value, what)
    if number > (native.p + 1) ** 2:
        raise InputError(f"{what} is larger than the order of any point over F_p²")
    powers, rest = factorised(native, number)
    if rest > 1:
        raise InputError(f"{what} is not smooth: it has a composite factor with no prime below 2^24")
    if (largest := max(powers, default=1)) > MAX_DEGREE:
        raise InputError(
            f"{what} is not smooth: a prime of {largest.bit_length()} bits is past the limit of 2^30"
        )
    return powers


def factorised(native: Native, number: int) -> tuple[Powers, int]:
    """The prime powers that are quickly found, and the composite rest or 1."""
    return _factorised(number, tuple(degree for degree in native.manifest.degrees if degree >> 24))


@lru_cache(maxsize=256)
def _factorised(number: int, large_degrees: tuple[int, ...]) -> tuple[Powers, int]:
    from veluforge.parameters.factoring import factor_over, small_prime_factors
    from veluforge.spec.integers import is_probable_prime

    found = factor_over(number, sorted({*small_prime_factors(number), *large_degrees}))
    powers, rest = dict(found.powers), found.cofactor
    if rest > 1 and is_probable_prime(rest):
        powers[rest], rest = 1, 1
    elif rest > 1 and rest.bit_length() <= _MOST_SPLIT_BITS:
        from sympy import factorint

        powers, rest = powers | {int(prime): int(power) for prime, power in factorint(rest).items()}, 1
    return dict(sorted(powers.items())), rest


def search_products(powers: Powers) -> float:
    """About how many products in F_p² an isogeny or a logarithm of this order takes for each point."""
    return sum(60 * (math.sqrt(prime) + 3) * exponent for prime, exponent in powers.items())
