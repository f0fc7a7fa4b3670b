"""The primes and weights of the multi-modular transform in runtime/poly/word_spectrum.h."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

import gmpy2

from veluforge.limbs import limb_count

MAX_LENGTH = 2**24
_WORD = 2**64
_PRIME_BITS = 60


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
    digit_bits: int
    modulus_digits: tuple[int, ...]
    # Each row has an even number of weights, and then the two words of its correction.
    digit_weights: tuple[tuple[int, ...], ...]  # [prime][digit]
    prime_weights: tuple[tuple[int, ...], ...]  # [digit][prime, and last the product of all, negated]


def transform_primes(bits: int, how_many: int) -> list[int]:
    """The greatest primes below 2^bits that have roots of unity of order MAX_LENGTH."""
    candidates = (2**bits - k * MAX_LENGTH + 1 for k in count(1))
    return list(islice(filter(gmpy2.is_prime, candidates), how_many))


def root_of_unity(q: int) -> int:
    """Of order MAX_LENGTH, modulo one of those primes."""
    non_square = next(x for x in count(2) if gmpy2.legendre(x, q) < 0)
    return pow(non_square, (q - 1) // MAX_LENGTH, q)


def make_transform(p: int, nonresidue: int, prime_count: int) -> Transform:
    moduli = transform_primes(_PRIME_BITS, prime_count)
    product = math.prod(moduli)
    # A column of the way back fits two words. It has a term below 2q for each prime, and four more at most.
    bits = min(_PRIME_BITS, 127 - _PRIME_BITS - (prime_count + 4).bit_length())
    places = range(0, -(-p.bit_length() // (2 * bits)) * 2 * bits, bits)
    scale = pow(2, 2 * bits - 64 * limb_count(p), p)
    weights = [value * scale % p for value in [*(product // q for q in moduli), -product]]
    return Transform(
        primes=tuple(_prime(q, product // q, nonresidue) for q in moduli),
        digit_bits=bits,
        modulus_digits=tuple((p >> place) % 2**bits for place in places),
        digit_weights=tuple(_row([pow(2, place + 64, q) for place in places]) for q in moduli),
        prime_weights=tuple(_row([(weight >> place) % 2**bits for weight in weights]) for place in places),
    )


def _row(weights: Sequence[int]) -> tuple[int, ...]:
    """As dot_with_row in runtime/poly/word_sum.h reads it."""
    even = [*weights, *[0] * (len(weights) % 2)]
    correction = -sum(a * b for a, b in zip(even[::2], even[1::2], strict=True)) % _WORD**2
    return (*even, correction % _WORD, correction // _WORD)


def _prime(q: int, cofactor: int, nonresidue: int) -> TransformPrime:
    return TransformPrime(
        q=q,
        inverse=pow(q, -1, _WORD),
        one=_WORD % q,
        root=root_of_unity(q) * _WORD % q,
        nonresidue=nonresidue * _WORD % q,
        cofactor_inverse=pow(cofactor, -1, q) * _WORD**3 % q,
    )
