"""Products and reductions for primes whose running sum fits in the registers. Fully unrolled."""

from collections.abc import Sequence
from functools import partial

from veluforge.backends.assembly import methods
from veluforge.backends.assembly.methods import Row
from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.assembly.sparse import SparseModulus
from veluforge.backends.x86.linear import ADD, SUBTRACT, Chain, carry_word, reduce_once
from veluforge.backends.x86.modulus import (
    BIAS,
    MONTGOMERY_FACTOR,
    P_HIGH,
    P_LOW,
    R_MINUS_P,
    RECIPROCAL,
    WORD_INVERSE,
    ZERO,
    P,
)
from veluforge.backends.x86.routine import Limbs, Routine

# Up to here a dense folding row is quicker than a sparse row that must wait for its multiplier.
_MOST_LIMBS_BOUND_BY_LATENCY = 6
# Shorter rows would not repay the push of another register.
_LEAST_LIMBS_JOINED = 6


def fits(modulus: Modulus) -> bool:
    return modulus.limbs + (not modulus.has_spare_bit) <= 9


def mul(code: Routine, modulus: Modulus) -> None:
    n = modulus.limbs
    a, b = Limbs("rsi"), Limbs(code.hold("rdx"))
    spilled = code.reserve(1)[0] if n + (not modulus.has_spare_bit) >= 8 else None
    if spilled:
        code.emit("mov", spilled, "rdi")
        code.release("rdi")
    window: list[str] = []
    rows = []
    for i in range(n):
        code.comment(f"round {i}: add a*b[{i}]")
        code.emit("mov", "rdx", b[i])
        if i and not modulus.has_spare_bit:
            window.append(_zero_register(code))
        add_row(code, window, a.first(n))
        if not i and not modulus.has_spare_bit:
            window.append(_zero_register(code))
        rows.append(_divide_by_word(code, window, modulus, folding=i < modulus.folds_in_product))
    code.explain(methods.mul_in_registers(rows))
    code.release(a.base, b.base)
    out = Limbs(code.hold(spilled) if spilled else "rdi")
    reduce_once(code, out, window[:n], None if modulus.has_spare_bit else window[n])


def sqr(code: Routine, modulus: Modulus) -> None:
    n = modulus.limbs
    a, square = Limbs("rsi"), code.reserve(2 * n)
    code.comment("the products of two different limbs, each once")
    window: list[str] = []
    for i in range(n - 1):
        code.emit("mov", "rdx", a[i])
        add_row(code, window, (a + i + 1).first(n - 1 - i))
        code.store(square + 2 * i + 1, window[:2])
        code.release(*window[:2])
        del window[:2]
    window = double_and_add_squares(code, square, a, n, keep=n)
    code.release("rsi")
    code.explain(methods.sqr_in_registers(_reduce_rows(code, window, modulus, modulus.folds_in_square)))
    code.comment("add the high half")
    for i, limb in enumerate(window):
        code.emit(ADD[i > 0], limb, square[n + i])
    reduce_once(code, Limbs("rdi"), window, None if modulus.has_spare_bit else carry_word(code))


def _acc_product(code: Routine, modulus: Modulus, *, accumulate: bool) -> None:
    n = modulus.limbs
    code.explain(methods.acc_product_in_registers(n))
    total, a, b = Limbs("rdi"), Limbs("rsi"), Limbs(code.hold("rdx"))
    window = [code.hold(limb) for limb in total.first(n)] if accumulate else []
    for i in range(n):
        code.comment(f"add a*b[{i}], which settles t[{i}]")
        code.emit("mov", "rdx", b[i])
        add_row(code, window, a.first(n))
        code.emit("mov", total[i], window[0])
        code.release(window.pop(0))
    code.comment("the high half")
    for i, limb in enumerate(window):
        if accumulate:
            code.emit(ADD[i > 0], limb, total[n + i])
        code.emit("mov", total[n + i], limb)
    code.emit("adc" if accumulate else "mov", f"QWORD PTR {total[2 * n]}", 0)


acc_mul = partial(_acc_product, accumulate=False)
acc_muladd = partial(_acc_product, accumulate=True)


def acc_reduce(code: Routine, modulus: Modulus) -> None:
    n = modulus.limbs
    total = Limbs("rsi")
    window = [code.hold(limb) for limb in total.first(n)]
    code.explain(methods.acc_reduce_in_registers(_reduce_rows(code, window, modulus, modulus.folds_in_sum)))
    code.comment("add the high half, and a multiple of p that makes the sum non-negative")
    window.append(_zero_register(code))
    for i, limb in enumerate(window):
        code.emit("adcx", limb, total[n + i])
        code.emit("adox", limb, BIAS[i])
    code.release("rsi")
    estimate_quotient(code, modulus, window)
    add_row(code, window, R_MINUS_P.first(n))
    reduce_once(code, Limbs("rdi"), window[:n], excess(code, modulus, window[n]))


def add_row(code: Routine, window: list[str], operand: Sequence[str]) -> None:
    """window += rdx·operand. The window grows to one limb more than the operand; the sum must fit in it."""
    if not window:
        _first_row(code, window, operand)
        return
    count = len(operand)
    # With a third register, each high word joins the next low word, which shortens the window's own chain.
    joins_products = count >= _LEAST_LIMBS_JOINED and code.free_registers >= 3
    low, high = code.take(), code.take()
    code.clear(low)
    for j, limb in enumerate(operand):
        if j and joins_products:
            previous, high = high, code.take()
            code.emit("mulx", high, low, limb)
            code.emit("adcx", low, previous)
            code.release(previous)
        else:
            if j:
                code.emit("adcx", window[j], high)
            code.emit("mulx", high, low, limb)
        code.emit("adox", window[j], low)
    if len(window) == count:
        window.append(high)
        code.emit("adcx", high, ZERO)
    else:
        code.emit("adcx", window[count], high)
        code.release(high)
    code.emit("adox", window[count], ZERO)
    for limb in window[count + 1 :]:
        code.emit("adcx", limb, ZERO)
        code.emit("adox", limb, ZERO)
    code.release(low)


def double_and_add_squares(code: Routine, square: Limbs, a: Limbs, n: int, *, keep: int = 0) -> list[str]:
    """Turns limbs 1 to 2n-2 of `square` into a². The lowest `keep` limbs go to registers instead."""
    code.comment("double them and add the squares of the limbs")
    halves = code.take(), code.take()
    code.clear(halves[0])
    kept = []
    for position in range(2 * n):
        if position % 2 == 0:
            code.emit("mov", "rdx", a[position // 2])
            code.emit("mulx", halves[1], halves[0], "rdx")
        if position == 0:
            limb = code.hold(halves[0])
        else:
            limb = code.hold(square[position] if position < 2 * n - 1 else ZERO)
            code.emit("adcx", limb, limb)
            code.emit("adox", limb, halves[position % 2])
        if position < keep:
            kept.append(limb)
        else:
            code.emit("mov", square[position], limb)
            code.release(limb)
    code.release(*halves)
    return kept


def estimate_quotient(code: Routine, modulus: Modulus, value: Sequence[str]) -> None:
    """rdx = ⌊value/p⌋ or one less, for the n+1 limbs of a biased sum."""
    code.comment("estimate the quotient q by p; adding q*(R - p) leaves a value below 2p, plus q*R")
    index, shift = divmod(modulus.estimate_shift, 64)
    code.emit("mov", "rdx", value[index])
    word = code.hold(value[index + 1])
    if shift:
        code.emit("shrd", "rdx", word, shift)
    code.emit("mulx", "rdx", word, RECIPROCAL)
    code.release(word)


def excess(code: Routine, modulus: Modulus, top: str) -> str | None:
    """What the top limb holds beyond the quotient in rdx: one bit, and none if p leaves a spare one."""
    if modulus.has_spare_bit:
        code.release(top)
        return None
    code.emit("sub", top, "rdx")
    return top


def _first_row(code: Routine, window: list[str], operand: Sequence[str]) -> None:
    window += [code.take(), code.take()]
    code.emit("mulx", window[1], window[0], operand[0])
    low = code.take()
    for j, limb in enumerate(operand[1:], 1):
        window.append(code.take())
        code.emit("mulx", window[j + 1], low, limb)
        code.emit(ADD[j > 1], window[j], low)
    if len(operand) > 1:
        code.emit("adc", window[-1], 0)
    code.release(low)


def _montgomery_row(code: Routine, window: list[str], n: int) -> None:
    code.emit("mov", "rdx", window[0])
    code.emit("imul", "rdx", MONTGOMERY_FACTOR[0])
    add_row(code, window, P.first(n))
    code.release(window.pop(0))


def _folding_row(code: Routine, window: list[str], n: int) -> None:
    code.emit("mov", "rdx", window[0])
    code.release(window.pop(0))
    if len(window) < n:
        window.append(_zero_register(code))
    add_row(code, window, WORD_INVERSE.first(n))


def _sparse_row(code: Routine, window: list[str], modulus: SparseModulus) -> None:
    """A Montgomery row without the gap's products. For low = -1 the multiplier is the lowest limb."""
    code.emit("mov", "rdx", window[0])
    if modulus.low == -1:
        code.release(window.pop(0))
        _add_high_part(code, window, modulus, modulus.gap - 1)
        return
    code.emit("imul", "rdx", MONTGOMERY_FACTOR[0])
    _add_high_part(code, window, modulus, modulus.gap)
    _combine_product(code, window, P_LOW, ADD if modulus.low > 0 else SUBTRACT)
    code.release(window.pop(0))


def _add_high_part(code: Routine, window: list[str], modulus: SparseModulus, start: int) -> None:
    """window += rdx·high, from limb `start` on."""
    upper = window[start:]
    if modulus.high_limbs > 1:
        add_row(code, upper, P_HIGH.first(modulus.high_limbs))
    elif modulus.high_limbs == 1:
        _combine_product(code, upper, P_HIGH[0], ADD)
    elif upper:
        for i, limb in enumerate(upper):
            code.emit(ADD[i > 0], limb, 0 if i else "rdx")
    else:
        upper.append(code.hold("rdx"))
    window[start:] = upper


def _combine_product(code: Routine, window: list[str], factor: str, chain: Chain) -> None:
    """window ±= rdx·factor, on one carry chain. A sum may grow from one limb to two."""
    low, high = code.take(), code.take()
    code.emit("mulx", high, low, factor)
    code.emit(chain[0], window[0], low)
    if len(window) == 1:
        code.emit("adc", high, 0)
        window.append(high)
    else:
        for i, limb in enumerate(window[1:]):
            code.emit(chain[1], limb, 0 if i else high)
        code.release(high)
    code.release(low)


def _divide_by_word(code: Routine, window: list[str], modulus: Modulus, *, folding: bool) -> Row:
    if isinstance(modulus, SparseModulus) and not (
        folding and modulus.low != -1 and modulus.limbs <= _MOST_LIMBS_BOUND_BY_LATENCY
    ):
        code.comment(f"a {Row.SPARSE}, for {modulus.shape}")
        _sparse_row(code, window, modulus)
        return Row.SPARSE
    row, write = (Row.FOLDING, _folding_row) if folding else (Row.MONTGOMERY, _montgomery_row)
    code.comment(f"a {row}")
    write(code, window, modulus.limbs)
    return row


def _reduce_rows(code: Routine, window: list[str], modulus: Modulus, folds: int) -> list[Row]:
    code.comment("divide the low half by R modulo p")
    return [_divide_by_word(code, window, modulus, folding=i < folds) for i in range(modulus.limbs)]


def _zero_register(code: Routine) -> str:
    register = code.take()
    code.clear(register)
    return register
