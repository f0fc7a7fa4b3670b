"""The factors of p+1 and p-1."""

from dataclasses import dataclass
from functools import lru_cache

import gmpy2

from veluforge.errors import SpecError
from veluforge.spec import limits
from veluforge.spec.integers import brief, is_probable_prime, primes_between

TRIAL_DIVISION_END = 1 << 24
_SEGMENT_ENDS = (1 << 13, 1 << 16, 1 << 19, *range(1 << 20, TRIAL_DIVISION_END + 1, 1 << 20))


@dataclass(frozen=True)
class Factorisation:
    """A number as `cofactor` times the product of prime^exponent over `powers`, in ascending order."""

    powers: tuple[tuple[int, int], ...]
    cofactor: int  # not factored: 1, a prime or a composite

    @property
    def odd_primes(self) -> tuple[int, ...]:
        return tuple(prime for prime, _ in self.powers if prime != 2)


def factor_neighbours(p: int, listed: tuple[int, ...]) -> tuple[Factorisation, Factorisation]:
    """p+1 and p-1, factored over the primes below 2^24 and the `listed` ones."""
    for factor in listed:
        if factor >= limits.DEGREE:
            raise SpecError(f"factors lists {brief(factor)}, but degrees must be below 2^32; leave it out")
        if not is_probable_prime(factor):
            raise SpecError(f"factors lists {brief(factor)}, which is not prime; list its prime factors")
        if p % factor not in (1, factor - 1):
            raise SpecError(f"factors lists {factor}, which divides neither p+1 nor p-1")
    primes = sorted({*small_prime_factors(p * p - 1), *listed})
    return factor_over(p + 1, primes), factor_over(p - 1, primes)


@lru_cache(maxsize=64)
def small_prime_factors(value: int) -> tuple[int, ...]:
    rest = gmpy2.mpz(value)
    found: list[int] = []
    start = 2
    for stop in _SEGMENT_ENDS:
        if rest < start * start:  # so it is 1 or a prime
            return (*found, int(rest)) if 1 < rest < TRIAL_DIVISION_END else tuple(found)
        for prime in filter(rest.is_divisible, primes_between(start, stop)):
            rest, _ = gmpy2.remove(rest, prime)
            found.append(prime)
        start = stop
    return tuple(found)


def factor_over(value: int, primes: list[int]) -> Factorisation:
    powers = []
    for prime in primes:
        value, exponent = gmpy2.remove(value, prime)
        if exponent:
            powers.append((prime, int(exponent)))
    return Factorisation(tuple(powers), int(value))
