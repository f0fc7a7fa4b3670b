"""The constants that the assembly of one prime reads, and where they stand."""

from dataclasses import dataclass

from veluforge.programs.x86.routine import Limbs

P = Limbs("rip+.Lp")
R_MINUS_P = Limbs("rip+.Lr_minus_p")
WORD_INVERSE = Limbs("rip+.Lword_inverse")
BIAS = Limbs("rip+.Lbias")
MONTGOMERY_FACTOR = Limbs("rip+.Lmontgomery_factor")  # -1/p mod 2^128
RECIPROCAL = Limbs("rip+.Lreciprocal")[0]
ZERO = Limbs("rip+.Lzero")[0]

_MAX_PRODUCTS = 2**30
_ESTIMATE_BITS = 48


@dataclass(frozen=True)
class Modulus:
    p: int

    @property
    def limbs(self) -> int:
        return (self.p.bit_length() + 63) // 64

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
        return -(-_MAX_PRODUCTS * self.p // self.radix) * self.p

    @property
    def estimate_shift(self) -> int:
        """How many low bits of a biased sum its quotient by p can do without and be off by one at most."""
        return max(0, (2 * self.bias + 2 * self.p).bit_length() - _ESTIMATE_BITS)

    def data(self) -> str:
        n = self.limbs
        constants = [
            ("p", self.p, n),
            ("r_minus_p", self.radix - self.p, n),
            ("word_inverse", self.word_inverse, n),
            ("bias", self.bias, n + 1),
            ("montgomery_factor", pow(-self.p, -1, 2**128), 2),
            ("reciprocal", (1 << 64 + self.estimate_shift) // self.p, 1),
            ("zero", 0, 1),
        ]
        lines = ["    .section .rodata", "    .p2align 6"]
        for name, value, count in constants:
            lines.append(f".L{name}:")
            lines += [f"    .quad 0x{value >> 64 * i & 2**64 - 1:016x}" for i in range(count)]
        return "\n".join([*lines, ""])
