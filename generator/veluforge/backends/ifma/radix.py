"""A modulus in 52-bit digits, with the constants that the assembly and the C around it share."""

from dataclasses import dataclass

from veluforge.limbs import limb_count

LANES = 8
DIGIT_BITS = 52
D = 1 << DIGIT_BITS
LEAST_WIDE_LIMBS = 9


def digits_of(value: int, count: int) -> list[int]:
    return [value >> DIGIT_BITS * i & D - 1 for i in range(count)]


def vectors_for(words: int) -> int:
    return -(-words // LANES)


@dataclass(frozen=True)
class Radix52:
    p: int

    @property
    def limbs(self) -> int:
        return limb_count(self.p)

    @property
    def digits(self) -> int:
        """m: the least with D^m >= max(4p, 2^(64*limbs))."""
        return -(-max(self.p.bit_length() + 2, 64 * self.limbs) // DIGIT_BITS)

    @property
    def half_shift(self) -> int:
        """Half the bits by which D^m exceeds 2^(64*limbs)."""
        return (DIGIT_BITS * self.digits - 64 * self.limbs) // 2

    @property
    def montgomery_factor(self) -> int:
        return pow(-self.p, -1, D)

    @property
    def has_wide(self) -> bool:
        return self.limbs >= LEAST_WIDE_LIMBS

    @property
    def kept_columns(self) -> range:
        """Those that a wide reduction leaves in place. Over D^2, they sum to about p/8 at most."""
        count = (self.p.bit_length() + 37) // DIGIT_BITS + 1
        return range(self.digits - 2, self.digits - 2 + count)

    @property
    def folded_digits(self) -> list[int]:
        """The other positions, and that of the last column's carry."""
        return [i for i in range(2 * self.digits + 2) if i not in self.kept_columns]

    def fold_row(self, position: int) -> list[int]:
        """D^(position + 2 - m) mod p, in whole vectors."""
        return digits_of(pow(D, position + 2 - self.digits, self.p), LANES * vectors_for(self.digits))
