"""The plain-integer subroutines of large fields: schoolbook strips, or Karatsuba over smaller parts.

With B = 2^(64K), for any limbs, and outputs apart from inputs:

    PREFIX_part_mul_K     [rdi] = [rsi] * [rdx], 2K limbs
    PREFIX_part_sqr_K     [rdi] = [rsi]^2, 2K limbs
    PREFIX_part_redc_K    [rdx] = m and [rdi] = ([rsi] + m * (p mod B)) / B, K limbs each; the division is exact
"""

from collections.abc import Callable

from veluforge.programs.x86 import strips
from veluforge.programs.x86.linear import ADD, SUBTRACT, carry_word, stream
from veluforge.programs.x86.modulus import ZERO, P
from veluforge.programs.x86.routine import Limbs, Routine

Body = Callable[[Routine, int], None]

# A schoolbook squaring has half the products to save, and a reduction splits only its inner products.
_SQUARING_DELAY = 1.5


class Parts:
    """Makes each part on first use. Products of `karatsuba_limbs` limbs and more are split."""

    def __init__(self, prefix: str, karatsuba_limbs: int) -> None:
        self._prefix = prefix
        self._threshold = max(karatsuba_limbs, 4)
        self.routines: dict[str, Routine] = {}

    def mul(self, size: int) -> str:
        body = self._split_mul if size >= self._threshold else strips.mul
        return self._part("mul", size, f"[rdi] = [rsi] * [rdx], as {size}-limb integers", body)

    def sqr(self, size: int) -> str:
        body = self._split_sqr if size >= _SQUARING_DELAY * self._threshold else strips.sqr
        return self._part("sqr", size, f"[rdi] = [rsi]^2, as a {size}-limb integer", body)

    def redc(self, size: int) -> str:
        body = self._split_redc if size % 2 == 0 and size >= 2 * self._threshold else strips.redc
        contract = f"[rdx] = m, [rdi] = ([rsi] + m * (p mod B)) / B exactly, for B = 2^{64 * size}"
        return self._part("redc", size, contract, body)

    def _part(self, kind: str, size: int, contract: str, body: Body) -> str:
        name = f"{self._prefix}_part_{kind}_{size}"
        if name not in self.routines:
            code = Routine(name, contract, busy=("rdi", "rsi"), exported=False)
            body(code, size)
            self.routines[name] = code
        return name

    def _split_mul(self, code: Routine, size: int) -> None:
        """a0·b1 + a1·b0 = a0·b0 + a1·b1 − (a0 − a1)(b0 − b1)"""
        out, a, b = keep_pointers(code, "rdi", "rsi", "rdx")
        half, rest = (size + 1) // 2, size // 2
        gap_a, gap_b, middle = code.reserve(half), code.reserve(half), code.reserve(2 * half)
        mask = code.take(across_calls=True)
        _distance(code, gap_a, a, size, mask)
        _distance(code, gap_b, b, size, "rdx")
        code.comment("the mask is set if the product of the distances is to be subtracted")
        code.emit("xor", mask, "rdx")
        code.emit("xor", mask, -1)
        code.call(self.mul(half), out, a, b)
        code.call(self.mul(half), middle, gap_a, gap_b)
        _complement(code, middle, 2 * half, mask)
        code.call(self.mul(rest), out + 2 * half, a + half, b + half)
        word = code.hold(mask)
        code.emit("add", word, word)
        for i in range(2 * half):
            code.emit("mov", word, middle[i])
            code.emit("adcx", word, out[i])
            code.emit("adox", word, out[2 * half + i] if i < 2 * rest else ZERO)
            code.emit("mov", middle[i], word)
        code.emit("adcx", mask, ZERO)
        code.emit("adox", mask, ZERO)
        _add_middle(code, out, size, [*middle.first(2 * half), mask])

    def _split_sqr(self, code: Routine, size: int) -> None:
        out, a = keep_pointers(code, "rdi", "rsi")
        half, rest = (size + 1) // 2, size // 2
        gap, gap_squared, middle = code.reserve(half), code.reserve(2 * half), code.reserve(2 * half)
        _distance(code, gap, a, size, "rdx")
        code.call(self.sqr(half), out, a)
        code.call(self.sqr(half), gap_squared, gap)
        code.call(self.sqr(rest), out + 2 * half, a + half)
        stream(code, ADD, middle, out.first(2 * half), (out + 2 * half).first(2 * rest))
        top = carry_word(code)
        stream(code, SUBTRACT, middle, middle.first(2 * half), gap_squared.first(2 * half))
        code.emit("sbb", top, 0)
        _add_middle(code, out, size, [*middle.first(2 * half), top])

    def _split_redc(self, code: Routine, size: int) -> None:
        """Twice: clear half of the limbs against the low half of p, then add m times its high half."""
        out, value, factors = keep_pointers(code, "rdi", "rsi", "rdx")
        half = size // 2
        carried, product, halfway = code.reserve(half), code.reserve(size), code.reserve(size)
        for source, target, m in ((value, halfway, factors), (halfway, out, factors + half)):
            code.call(self.redc(half), carried, source, m)
            code.call(self.mul(half), product, m, P + half)
            word = code.take()
            code.clear(word)
            for i in range(size):
                code.emit("mov", word, product[i])
                code.emit("adcx", word, carried[i] if i < half else ZERO)
                code.emit("adox", word, source[half + i] if i < half else ZERO)
                code.emit("mov", target[i], word)
            code.release(word)


def keep_pointers(code: Routine, *arguments: str) -> list[Limbs]:
    """Moves pointer arguments to registers that survive calls."""
    return [Limbs(code.hold(argument, across_calls=True)) for argument in arguments]


def _distance(code: Routine, out: Limbs, a: Limbs, size: int, mask: str) -> None:
    """out = |low half − high half| of a, and `mask` is set if the high half is the larger."""
    code.comment("the distance between the halves")
    half = (size + 1) // 2
    stream(code, SUBTRACT, out, a.first(half), (a + half).first(size - half))
    code.emit("sbb", mask, mask)
    _complement(code, out, half, mask)
    stream(code, SUBTRACT, out, out.first(half), [mask] * half)


def _complement(code: Routine, value: Limbs, count: int, mask: str) -> None:
    for limb in value.first(count):
        code.emit("xor", limb, mask)


def _add_middle(code: Routine, out: Limbs, size: int, middle: list[str]) -> None:
    half = (size + 1) // 2
    stream(code, ADD, out + half, (out + half).first(2 * size - half), middle)
