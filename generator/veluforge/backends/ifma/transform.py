"""The primes and weights of the multi-modular transform in runtime/ifma/spectrum.h."""

import math
from dataclasses import dataclass

from veluforge.backends.ifma.radix import LANES, D, Radix52, digits_of, vectors_for
from veluforge.chains.transform import root_of_unity, transform_primes

_PRIME_BITS = 50


@dataclass(frozen=True)
class LaneTransform:
    """ifma_transform.h says what the tables hold. Primes beyond `prime_count` only fill the last group."""

    prime_count: int
    block_digits: int
    groups: list[list[list[int]]]  # [group][constant][lane]
    digit_weights: list[list[int]]  # [group][digit, lane]
    prime_weights: list[list[int]]  # [block][prime, digit]


def make_lane_transform(radix: Radix52, nonresidue: int, prime_count: int) -> LaneTransform:
    p, m = radix.p, radix.digits
    moduli = transform_primes(_PRIME_BITS, LANES * vectors_for(prime_count))
    groups = [moduli[start : start + LANES] for start in range(0, len(moduli), LANES)]
    product = math.prod(moduli[:prime_count])
    scale = D**2 * pow(2, -64 * radix.limbs, p)
    blocks = vectors_for(m)
    width = -(-m // blocks)
    weights = [
        digits_of(value * scale % p, blocks * width)
        for value in [*(product // q for q in moduli[:prime_count]), -product]
    ]
    return LaneTransform(
        prime_count=prime_count,
        block_digits=width,
        groups=[
            [list(lanes) for lanes in zip(*(_constants(q, product, nonresidue) for q in group), strict=True)]
            for group in groups
        ],
        digit_weights=[
            [pow(2, 52 * (i + 2) - radix.half_shift, q) for i in range(m) for q in group] for group in groups
        ],
        prime_weights=[
            [digit for row in weights for digit in row[width * k : width * (k + 1)]] for k in range(blocks)
        ],
    )


def _constants(q: int, product: int, nonresidue: int) -> tuple[int, ...]:
    cofactor_inverse = 0 if product % q else pow(product // q, -1, q)
    return q, pow(q, -1, D), D % q, root_of_unity(q) * D % q, nonresidue * D % q, cofactor_inverse * D**3 % q
