"""Products and reductions for primes too large for the registers, as calls to the parts."""

from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.x86.in_registers import estimate_quotient, excess
from veluforge.backends.x86.linear import ADD, carry_word, reduce_once, stream
from veluforge.backends.x86.modulus import BIAS, R_MINUS_P, ZERO
from veluforge.backends.x86.parts import Parts, keep_pointers
from veluforge.backends.x86.routine import Limbs, Routine


def montgomery_product(name: str, modulus: Modulus, parts: Parts, *, squaring: bool) -> Routine:
    code = Routine(name, f"[rdi] = [rsi]{'^2' if squaring else ' * [rdx]'} / R mod p")
    n = modulus.limbs
    (out,) = keep_pointers(code, "rdi")
    product = code.reserve(2 * n)
    code.call(parts.sqr(n) if squaring else parts.mul(n), product)
    value = _divide_low_half(code, parts, product, n)
    if modulus.has_spare_bit:
        _add_and_reduce(code, out, value, product + n, n)
    else:
        stream(code, ADD, value, value.first(n), (product + n).first(n))
        reduce_once(code, out, value.first(n), carry_word(code))
    return code


def acc_product(name: str, modulus: Modulus, parts: Parts, *, accumulate: bool) -> Routine:
    n = modulus.limbs
    code = Routine(name, f"[rdi] {'+=' if accumulate else '='} [rsi] * [rdx] on {2 * n + 1} limbs")
    (total,) = keep_pointers(code, "rdi")
    if accumulate:
        product = code.reserve(2 * n)
        code.call(parts.mul(n), product)
        stream(code, ADD, total, total.first(2 * n + 1), product.first(2 * n))
    else:
        code.call(parts.mul(n))
        code.emit("mov", f"QWORD PTR {total[2 * n]}", 0)
    return code


def acc_reduce(name: str, modulus: Modulus, parts: Parts) -> Routine:
    code = Routine(name, "[rdi] = the signed sum [rsi] / R mod p")
    n = modulus.limbs
    out, total = keep_pointers(code, "rdi", "rsi")
    value = _divide_low_half(code, parts, total, n)
    code.comment("add the high half, and a multiple of p that makes the sum non-negative")
    top, low, highs = code.take(), code.take(), (code.take(), code.take())
    code.clear(top)
    for i in range(n + 1):
        code.emit("mov", top, total[n + i])
        code.emit("adcx", top, value[i] if i < n else ZERO)
        code.emit("adox", top, BIAS[i])
        if i < n:
            code.emit("mov", value[i], top)
    estimate_quotient(code, modulus, [*value.first(n), top])
    code.clear(highs[1])
    for i in range(n):
        code.emit("mulx", highs[i % 2], low, R_MINUS_P[i])
        code.emit("adox", low, highs[1 - i % 2])
        code.emit("adcx", low, value[i])
        code.emit("mov", value[i], low)
    code.emit("adox", top, highs[1 - n % 2])
    code.emit("adcx", top, ZERO)
    reduce_once(code, out, value.first(n), excess(code, modulus, top))
    return code


def _add_and_reduce(code: Routine, out: Limbs, value: Limbs, addend: Limbs, n: int) -> None:
    """out = value + addend mod p, for a sum below 2p < R. Both carry chains run at once."""
    code.comment("add the high half, then R - p, and keep that if it overflows")
    word = code.take()
    code.clear(word)
    for i in range(n):
        code.emit("mov", word, value[i])
        code.emit("adcx", word, addend[i])
        code.emit("mov", value[i], word)
        code.emit("adox", word, R_MINUS_P[i])
        code.emit("mov", out[i], word)
    for i in range(n):
        code.emit("mov", word, out[i])
        code.emit("cmovno", word, value[i])
        code.emit("mov", out[i], word)


def _divide_low_half(code: Routine, parts: Parts, product: Limbs, n: int) -> Limbs:
    value = code.reserve(n)
    code.call(parts.redc(n), value, product, code.reserve(n))
    return value
