"""The constants that the assembly of one prime reads, and the bounds that shape its reductions.

A reduction divides by 2^64 modulo p once per limb, in one of two ways. A Montgomery row adds the multiple
of p that clears the lowest limb. A folding row drops that limb and adds its product with 1/2^64 mod p: it has
half the latency but leaves the sum a limb longer, so the last row or two are always Montgomery rows.
"""

from dataclasses import dataclass

from veluforge.emit.routines import ACCUMULATOR_BITS
from veluforge.limbs import limb_count

_ESTIMATE_BITS = 48


@dataclass(frozen=True)
class Modulus:
    p: int

    @property
    def limbs(self) -> int:
        return limb_count(self.p)

    @property
    def radix(self) -> int:
        return 1 << 64 * self.limbs

    @property
    def has_spare_bit(self) -> bool:
        return 2 * self.p < self.radix

    @property
    def word_inverse(self) -> int:
        """1/2^64 mod p"""
        return pow(2**64, -1, self.p)

    @property
    def bias(self) -> int:
        """A multiple of p that makes any accumulator, once divided by R, non-negative."""
        return -(-(self.p << ACCUMULATOR_BITS) // self.radix) * self.p

    @property
    def estimate_shift(self) -> int:
        """How many low bits of a biased sum its quotient by p can do without and be off by one at most."""
        return max(0, (2 * self.bias + 2 * self.p).bit_length() - _ESTIMATE_BITS)

    @property
    def folds_in_product(self) -> int:
        """The most folding rounds for which the window cannot overflow and the result is below 2p."""
        p, q, radix = self.p, self.word_inverse, self.radix
        margin = p >> 32
        if not self.has_spare_bit:
            return 0
        if q + p * p // radix + margin < p:
            return self.limbs - 1
        return self.limbs - 2 if q + 2 * p + margin < radix else 0

    @property
    def folds_in_square(self) -> int:
        return max(self.limbs - 2, self.folds_in_product) if self.has_spare_bit else 0

    @property
    def folds_in_sum(self) -> int:
        """The folding rows in the reduction of an accumulator."""
        return self.limbs - 1 if self.has_spare_bit else 0

    def constants(self) -> list[tuple[str, str, int, int]]:
        """The name, meaning, value and number of limbs of each."""
        n, scale = self.limbs, 64 + self.estimate_shift
        return [
            ("p", "the modulus", self.p, n),
            ("r_minus_p", "R - p", self.radix - self.p, n),
            ("word_inverse", "1/2^64 mod p", self.word_inverse, n),
            ("bias", "a multiple of p that is at least |t|/R", self.bias, n + 1),
            ("montgomery_factor", "-1/p mod 2^128", pow(-self.p, -1, 2**128), 2),
            ("reciprocal", f"floor(2^{scale} / p)", (1 << scale) // self.p, 1),
            ("zero", "an operand for adding a carry", 0, 1),
        ]
