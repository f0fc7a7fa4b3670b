"""The primes and weights of the multi-modular transform in runtime/poly/spectrum.h."""

import math
from dataclasses import dataclass
from itertools import count, islice

import gmpy2

MAX_LENGTH = 2**24
_WORD = 2**64


@dataclass(frozen=True)
class TransformPrime:
    """The last four are multiplied by the powers of 2^64 that the runtime's Montgomery products take out."""

    q: int
    inverse: int  # modulo 2^64
    one: int
    root: int  # of order MAX_LENGTH
    nonresidue: int  # i^2
    cofactor_inverse: int  # of the product of the other primes


@dataclass(frozen=True)
class Transform:
    primes: tuple[TransformPrime, ...]
    limb_weights: tuple[tuple[int, ...], ...]  # [prime][limb]
    prime_weights: tuple[tuple[int, ...], ...]  # [limb][prime, and last the product of all, negated]


def make_transform(p: int, nonresidue: int, prime_count: int) -> Transform:
    limbs = (p.bit_length() + 63) // 64
    candidates = (2**62 - k * MAX_LENGTH + 1 for k in count(1))
    moduli = list(islice(filter(gmpy2.is_prime, candidates), prime_count))
    product = math.prod(moduli)
    scale = pow(_WORD, 2 - limbs, p)
    weights = [value * scale % p for value in [*(product // q for q in moduli), -product]]
    return Transform(
        primes=tuple(_prime(q, product // q, nonresidue) for q in moduli),
        limb_weights=tuple(tuple(pow(_WORD, j + 2, q) for j in range(limbs)) for q in moduli),
        prime_weights=tuple(tuple(weight >> 64 * j & _WORD - 1 for weight in weights) for j in range(limbs)),
    )


def _prime(q: int, cofactor: int, nonresidue: int) -> TransformPrime:
    non_square = next(x for x in count(2) if gmpy2.legendre(x, q) < 0)
    return TransformPrime(
        q=q,
        inverse=pow(q, -1, _WORD),
        one=_WORD % q,
        root=pow(non_square, (q - 1) // MAX_LENGTH, q) * _WORD % q,
        nonresidue=nonresidue * _WORD % q,
        cofactor_inverse=pow(cofactor, -1, q) * _WORD**3 % q,
    )
