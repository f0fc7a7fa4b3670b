"""What can be seen quickly of the class group that acts on an ordinary curve."""

import math

import gmpy2

from veluforge.parameters.derivation import Parameters
from veluforge.spec.integers import brief, primes_between

# The j-invariants of the imaginary quadratic orders of class number 1, with their discriminants.
_CLASS_NUMBER_ONE = {
    0: -3,
    12**3: -4,
    -(15**3): -7,
    20**3: -8,
    -(32**3): -11,
    2 * 30**3: -12,
    66**3: -16,
    -(96**3): -19,
    -3 * 160**3: -27,
    255**3: -28,
    -(960**3): -43,
    -(5280**3): -67,
    -(640320**3): -163,
}
_TRIAL_DIVISION_END = 1 << 16


def class_group_warning(parameters: Parameters) -> str | None:
    """Why a crs spec's keys are, or may be, far fewer than usual for its prime. None proves nothing."""
    p, a, trace = parameters.p, parameters.start_a, parameters.trace
    if a is None or trace is None:
        return None
    j = 256 * (a * a - 3) ** 3 * pow(a * a - 4, -1, p) % p
    for special, discriminant in _CLASS_NUMBER_ONE.items():
        if (j - special) % p == 0:
            return (
                f"the class group is too small for keys: the start curve has j = {special}, of discriminant "
                f"{discriminant} and class number 1, so every public key is the start curve up to "
                "isomorphism; choose another start_A"
            )
    discriminant = _without_conductor(trace * trace - 4 * p)
    if discriminant**2 >= 4 * p:
        return None
    return (
        f"the class group may be too small for keys: trace^2 - 4p is a square times {brief(discriminant)}, "
        f"so there may be only about 2^{math.log2(-discriminant) / 2:.0f} public keys where "
        f"2^{parameters.bits / 2:.0f} are usual; choose a start_A with another trace"
    )


def _without_conductor(discriminant: int) -> int:
    """The fundamental discriminant, or a multiple where large primes divide both that and the conductor."""
    rest, core = gmpy2.mpz(-discriminant), -1
    for prime in filter(rest.is_divisible, primes_between(2, _TRIAL_DIVISION_END)):
        rest, exponent = gmpy2.remove(rest, prime)
        core *= prime if exponent % 2 else 1
    core *= 1 if gmpy2.is_square(rest) else int(rest)
    return core if core % 4 == 1 else 4 * core
