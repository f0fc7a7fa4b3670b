"""One word times several limbs. There is one carry flag, so the low and high halves take a chain each."""

from collections.abc import Iterator, Sequence

from veluforge.backends.aarch64.routine import ADD, ZERO, Routine

_MOST_PRODUCTS_IN_FLIGHT = 3


def halves(code: Routine, mnemonic: str, word: str, operand: Sequence[str]) -> Iterator[str]:
    """The low (mul) or high (umulh) half of each product in turn, issued ahead as far as registers allow."""
    ring = [code.take()]
    while len(ring) < min(len(operand), _MOST_PRODUCTS_IN_FLIGHT) and (spare := code.take_if_cheap()):
        ring.append(spare)
    for register, limb in zip(ring, operand, strict=False):
        code.emit(mnemonic, register, word, limb)
    for j in range(len(operand)):
        yield ring[j % len(ring)]
        if j + len(ring) < len(operand):
            code.emit(mnemonic, ring[j % len(ring)], word, operand[j + len(ring)])
    code.release(*ring)


def add_row(code: Routine, window: list[str], word: str, operand: Sequence[str]) -> None:
    """window += word·operand. The window grows to one limb more than the operand; the sum must fit in it."""
    count = len(operand)
    if not window:
        window += [code.compute("mul", word, limb) for limb in operand]
        window.append(code.take())
        for j, high in enumerate(halves(code, "umulh", word, operand)):
            code.emit(ADD[j > 0], window[j + 1], window[j + 1] if j + 1 < count else ZERO, high)
        return
    for j, low in enumerate(halves(code, "mul", word, operand)):
        code.emit(ADD[j > 0], window[j], window[j], low)
    _carry_into(code, window[count:])
    if len(window) == count:
        window.append(code.compute("adc", ZERO, ZERO))
    for j, high in enumerate(halves(code, "umulh", word, operand)):
        code.emit(ADD[j > 0], window[j + 1], window[j + 1], high)
    _carry_into(code, window[count + 1 :])


def _carry_into(code: Routine, limbs: Sequence[str]) -> None:
    for limb in limbs:
        code.emit("adc" if limb == limbs[-1] else "adcs", limb, limb, ZERO)
