"""The plain-integer subroutines of large fields: which there are, and which method each size takes.

With B = 2^(64K), for any limbs, and outputs apart from inputs:

    PREFIX_part_mul_K(r, a, b)     r = a * b, 2K limbs
    PREFIX_part_sqr_K(r, a)        r = a^2, 2K limbs
    PREFIX_part_redc_K(r, t, m)    m, and r = (t + m * (p mod B)) / B, K limbs each; the division is exact
"""

from abc import ABC, abstractmethod
from typing import Literal

Kind = Literal["mul", "sqr", "redc"]

# Beyond this, unrolled parts outgrow the instruction caches.
MOST_LIMBS_UNROLLED = 16

_STRIP_WIDTH = 8
# A schoolbook squaring has half the products to save, and a reduction splits only its inner products.
_SQUARING_DELAY = 1.5


class PartSet(ABC):
    """Makes each part on first use. Products of `karatsuba_limbs` limbs and more are split."""

    def __init__(self, prefix: str, karatsuba_limbs: int, arguments: tuple[str, str, str]) -> None:
        self._prefix = prefix
        self._threshold = max(karatsuba_limbs, 4)
        self._arguments = [f"[{register}]" for register in arguments]
        self.texts: dict[str, str] = {}

    def mul(self, size: int) -> str:
        r, a, b = self._arguments
        return self._part("mul", size, f"{r} = {a} * {b}, as {size}-limb integers", size >= self._threshold)

    def sqr(self, size: int) -> str:
        r, a, _ = self._arguments
        split = size >= _SQUARING_DELAY * self._threshold
        return self._part("sqr", size, f"{r} = {a}^2, as a {size}-limb integer", split)

    def redc(self, size: int) -> str:
        r, t, m = self._arguments
        contract = f"{m} = m, {r} = ({t} + m * (p mod B)) / B exactly, for B = 2^{64 * size}"
        return self._part("redc", size, contract, size % 2 == 0 and size >= 2 * self._threshold)

    @abstractmethod
    def write(self, name: str, contract: str, kind: Kind, size: int, *, split: bool) -> str:
        """The text of one part: over smaller parts if `split`, else in schoolbook strips."""

    def _part(self, kind: Kind, size: int, contract: str, split: bool) -> str:
        name = f"{self._prefix}_part_{kind}_{size}"
        if name not in self.texts:
            self.texts[name] = self.write(name, contract, kind, size, split=split)
        return name


def strip_blocks(size: int, widest: int = _STRIP_WIDTH) -> list[tuple[int, int]]:
    """(start, width) of the fewest strips that cover `size` limbs, as even as can be."""
    count = -(-size // min(widest, _STRIP_WIDTH))
    edges = [size * i // count for i in range(count + 1)]
    return [(edges[i], edges[i + 1] - edges[i]) for i in range(count)]
