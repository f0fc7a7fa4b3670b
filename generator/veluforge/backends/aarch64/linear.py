"""Additions and subtractions: the final conditional subtraction, and routines made of carry chains."""

from collections.abc import Sequence
from functools import partial

from veluforge.backends.aarch64.routine import ADD, SUBTRACT, ZERO, Chain, P, Routine
from veluforge.backends.aarch64.streams import columns, stream
from veluforge.backends.assembly import methods
from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.assembly.words import Words

_MOST_LIMBS_IN_REGISTERS = 10

# The limbs of an element in registers, or where they are in memory.
Element = list[str] | Words


def carry_word(code: Routine) -> str:
    """A fresh register that holds C."""
    return code.compute("adc", ZERO, ZERO)


def borrow_mask(code: Routine) -> str:
    """A fresh register of ones if the last subtraction borrowed, else of zeros."""
    return code.compute("sbc", ZERO, ZERO)


def overflow(code: Routine, modulus: Modulus) -> str | None:
    """The carry of a sum below 2p, unless p leaves a spare bit."""
    return None if modulus.has_spare_bit else carry_word(code)


def accumulate(code: Routine, chain: Chain, value: Sequence[str], other: Words) -> None:
    """value ±= other, leaving the carry in C."""
    for i, word in enumerate(code.each(other, len(value))):
        code.emit(chain[i > 0], value[i], value[i], word)


def reduce_registers(code: Routine, value: Sequence[str], top: str | None, p: Sequence[str] = ()) -> None:
    """value = value + top·R mod p, for a sum below 2p. This uses up the registers `p`, or loads them."""
    code.comment("subtract p unless that borrows")
    p = p or code.load(P, len(value))
    for i, limb in enumerate(value):
        code.emit(SUBTRACT[i > 0], p[i], limb, p[i])
    if top:
        code.emit("sbcs", ZERO, top, ZERO)
    for limb, reduced in zip(value, p, strict=True):
        code.emit("csel", limb, limb, reduced, "cc")
    code.release(*p)


def reduce_once(code: Routine, modulus: Modulus, out: Words, value: Element, top: str | None) -> None:
    """out = value + top·R mod p, for a sum below 2p that is apart from out."""
    if isinstance(value, list):
        reduce_registers(code, value, top)
        code.store(out, value)
        return
    code.comment("subtract p unless that borrows")
    n = modulus.limbs
    stream(code, SUBTRACT, out, (value, n), (P, n))
    if top:
        code.emit("sbcs", ZERO, top, ZERO)
    for _, reduced, (limb,) in columns(code, out, (out, n), (value, n)):
        code.emit("csel", reduced, limb, reduced, "cc")


def add(code: Routine, modulus: Modulus) -> None:
    out, a, b = code.arguments
    code.comment("a + b")
    total = _sum(code, modulus, a, b)
    code.release(a.base, b.base)
    reduce_once(code, modulus, out, total, overflow(code, modulus))


def sub(code: Routine, modulus: Modulus) -> None:
    _subtract(code, modulus, *code.arguments)


def addsub(code: Routine, modulus: Modulus) -> None:
    out, difference, a, b = code.arguments
    code.comment("a + b waits, since it may overwrite an input")
    total = _sum(code, modulus, a, b)
    top = overflow(code, modulus)
    _subtract(code, modulus, difference, a, b)
    code.comment("back to the sum")
    reduce_once(code, modulus, out, total, top)


def _acc_combine(code: Routine, modulus: Modulus, chain: Chain) -> None:
    words = 2 * modulus.limbs + 1
    code.explain(methods.acc_combination(words))
    out, left, right = code.arguments
    stream(code, chain, out, (left, words), (right, words))


acc_add = partial(_acc_combine, chain=ADD)
acc_sub = partial(_acc_combine, chain=SUBTRACT)


def _combine(code: Routine, modulus: Modulus, chain: Chain, a: Words, b: Words, out: Words | None) -> Element:
    """a ± b with its carry in C: in registers if they suffice, else in `out` or the frame."""
    n = modulus.limbs
    if n > _MOST_LIMBS_IN_REGISTERS:
        out = out or code.reserve(n)
        stream(code, chain, out, (a, n), (b, n))
        return out
    result = code.load(a, n)
    accumulate(code, chain, result, b)
    return result


def _sum(code: Routine, modulus: Modulus, a: Words, b: Words) -> Element:
    total = _combine(code, modulus, ADD, a, b, None)
    code.explain(methods.addition(modulus, in_registers=isinstance(total, list)))
    return total


def _subtract(code: Routine, modulus: Modulus, out: Words, a: Words, b: Words) -> None:
    n = modulus.limbs
    code.comment("a - b")
    difference = _combine(code, modulus, SUBTRACT, a, b, out)
    code.explain(methods.subtraction(in_registers=isinstance(difference, list)))
    code.release(a.base, b.base)
    code.comment("add p if that borrowed")
    mask = borrow_mask(code)

    def add_masked(i: int, limb: str, word: str) -> None:
        code.emit("and", word, word, mask)
        code.emit(ADD[i > 0], limb, limb, word)

    if isinstance(difference, list):
        for i, word in enumerate(code.each(P, n)):
            add_masked(i, difference[i], word)
        code.store(out, difference)
        code.release(*difference)
    else:
        for i, limb, (word,) in columns(code, out, (out, n), (P, n)):
            add_masked(i, limb, word)
    code.release(mask)
