"""Additions and subtractions: carry chains, the final conditional subtraction, and routines made of them."""

from collections.abc import Sequence
from functools import partial

from veluforge.backends.assembly import methods
from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.x86.modulus import P
from veluforge.backends.x86.routine import Limbs, Routine, is_memory, low_half

ADD = ("add", "adc")
SUBTRACT = ("sub", "sbb")
Chain = tuple[str, str]

_MOST_LIMBS_IN_REGISTERS = 9


def stream(code: Routine, chain: Chain, out: Limbs, left: Sequence[str], right: Sequence[str]) -> None:
    """out = left ± right through one register, leaving the carry in CF. A short `right` ends in zeros."""
    word = code.take()
    for i, operand in enumerate(left):
        code.emit("mov", word, operand)
        code.emit(chain[i > 0], word, right[i] if i < len(right) else 0)
        code.emit("mov", out[i], word)
    code.release(word)


def carry_word(code: Routine) -> str:
    """A fresh register that holds CF."""
    register = code.take()
    code.emit("mov", low_half(register), 0)
    code.emit("adc", register, 0)
    return register


def reduce_once(code: Routine, out: Limbs, value: Sequence[str], top: str | None) -> None:
    """out = value + top·R mod p, for a sum below 2p. `value` is all registers, or memory apart from out."""
    code.comment("subtract p unless that borrows")
    if is_memory(value[0]):
        stream(code, SUBTRACT, out, value, P.first(len(value)))
        if top:
            code.emit("sbb", top, 0)
        word = code.take()
        for i, limb in enumerate(value):
            code.emit("mov", word, out[i])
            code.emit("cmovc", word, limb)
            code.emit("mov", out[i], word)
        code.release(word)
        return
    copies = [code.take_if_cheap() or out[i] for i in range(len(value))]
    for i, (limb, copy) in enumerate(zip(value, copies, strict=True)):
        code.emit("mov", copy, limb)
        code.emit(SUBTRACT[i > 0], limb, P[i])
    if top:
        code.emit("sbb", top, 0)
    for i, (limb, copy) in enumerate(zip(value, copies, strict=True)):
        code.emit("cmovc", limb, copy)
        code.emit("mov", out[i], limb)


def add(code: Routine, modulus: Modulus) -> None:
    code.explain(methods.addition(modulus, in_registers=modulus.limbs <= _MOST_LIMBS_IN_REGISTERS))
    code.comment("a + b")
    total = _combine(code, modulus, ADD, Limbs("rsi"), Limbs("rdx"), None)
    reduce_once(code, Limbs("rdi"), total, None if modulus.has_spare_bit else carry_word(code))


def sub(code: Routine, modulus: Modulus) -> None:
    _subtract(code, modulus, Limbs("rdi"), Limbs("rsi"), Limbs("rdx"))


def addsub(code: Routine, modulus: Modulus) -> None:
    n = modulus.limbs
    code.explain(methods.addition(modulus, in_registers=False))
    code.comment("a + b waits in the frame, since it may overwrite an input")
    total = code.reserve(n)
    stream(code, ADD, total, Limbs("rdx").first(n), Limbs("rcx").first(n))
    top = None if modulus.has_spare_bit else carry_word(code)
    _subtract(code, modulus, Limbs("rsi"), Limbs("rdx"), Limbs("rcx"))
    code.release("rsi", "rcx")
    code.comment("back to the sum")
    value = total.first(n)
    reduce_once(code, Limbs("rdi"), value if n > _MOST_LIMBS_IN_REGISTERS else [*map(code.hold, value)], top)


def _acc_combine(code: Routine, modulus: Modulus, chain: Chain) -> None:
    words = 2 * modulus.limbs + 1
    code.explain(methods.acc_combination(words))
    stream(code, chain, Limbs("rdi"), Limbs("rsi").first(words), Limbs("rdx").first(words))


acc_add = partial(_acc_combine, chain=ADD)
acc_sub = partial(_acc_combine, chain=SUBTRACT)


def _combine(
    code: Routine, modulus: Modulus, chain: Chain, a: Limbs, b: Limbs, out: Limbs | None
) -> list[str]:
    """a ± b with its carry in CF: in registers if it fits, else in `out` or the frame. Frees a's base."""
    n = modulus.limbs
    if n > _MOST_LIMBS_IN_REGISTERS:
        out = out or code.reserve(n)
        stream(code, chain, out, a.first(n), b.first(n))
        return out.first(n)
    result = []
    for i in range(n):
        if i == n - 1:
            code.release(a.base)
        result.append(code.hold(a[i]))
        code.emit(chain[i > 0], result[i], b[i])
    return result


def _subtract(code: Routine, modulus: Modulus, out: Limbs, a: Limbs, b: Limbs) -> None:
    code.explain(methods.subtraction(in_registers=modulus.limbs <= _MOST_LIMBS_IN_REGISTERS))
    code.comment("a - b")
    difference = _combine(code, modulus, SUBTRACT, a, b, out)
    code.comment("add p if that borrowed; adcx leaves ZF alone")
    code.emit("sbb", "rdx", "rdx")
    code.emit("test", "rdx", "rdx")
    for i, limb in enumerate(difference):
        code.emit("mov", "edx", 0)
        code.emit("cmovnz", "rdx", P[i])
        code.emit("adcx", "rdx", limb)
        code.emit("mov", out[i], "rdx")
    code.release(*(limb for limb in difference if not is_memory(limb)))
