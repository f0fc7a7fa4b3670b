"""The constants of inversion and the Legendre symbol by divsteps (runtime/field/divsteps.h)."""

from dataclasses import dataclass

from veluforge.limbs import limb_count

# The steps in one batch, and so the width of a digit. The runtime is written for this value.
_DIGIT_BITS = 60


@dataclass(frozen=True)
class DivstepsConstants:
    """Numbers are in 60-bit digits, least significant first."""

    batches: int
    modulus: tuple[int, ...]
    scale: tuple[int, ...]
    """R^2 mod p, the numerator of the inverse."""
    modulus_inverse: int
    """1/p mod 2^60."""


def divsteps_constants(p: int) -> DivstepsConstants:
    bits = p.bit_length()
    count = _digit_count(bits)
    return DivstepsConstants(
        batches=_batch_count(bits),
        modulus=_digits(p, count),
        scale=_digits(pow(2, 128 * limb_count(p), p), count),
        modulus_inverse=pow(p, -1, 1 << _DIGIT_BITS),
    )


def _batch_count(bits: int) -> int:
    # For 0 <= g <= f <= 2^bits, n half-delta divsteps reach g = 0 once 4096 n >= 9437 bits + 1
    # (Bernstein's bound, machine-checked by Harrison in HOL Light's Divstep library).
    return -(-(9437 * bits + 1) // (4096 * _DIGIT_BITS))


def _digit_count(bits: int) -> int:
    # The runtime reads its low 64 bits from two digits.
    return max(2, -(-bits // _DIGIT_BITS))


def _digits(value: int, count: int) -> tuple[int, ...]:
    return tuple(value >> _DIGIT_BITS * i & (1 << _DIGIT_BITS) - 1 for i in range(count))
