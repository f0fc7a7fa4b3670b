"""Products and reductions for primes too large for the registers, as calls to the parts."""

from veluforge.backends.aarch64.in_registers import estimate_quotient, excess
from veluforge.backends.aarch64.linear import overflow, reduce_once
from veluforge.backends.aarch64.parts import Parts
from veluforge.backends.aarch64.routine import ADD, BIAS, R_MINUS_P, ZERO, Routine
from veluforge.backends.aarch64.streams import columns, stream
from veluforge.backends.assembly.modulus import Modulus


def montgomery_product(name: str, modulus: Modulus, parts: Parts, *, squaring: bool) -> Routine:
    code = Routine(name, f"[x0] = [x1]{'^2' if squaring else ' * [x2]'} / R mod p", 3)
    n = modulus.limbs
    (out,) = code.keep_arguments(1)
    value, product = code.reserve(n), code.reserve(2 * n)
    code.call(parts.sqr(n) if squaring else parts.mul(n), product)
    code.call(parts.redc(n), value, product, code.reserve(n))
    stream(code, ADD, value, (value, n), (product + n, n))
    reduce_once(code, modulus, out, value, overflow(code, modulus))
    return code


def acc_product(name: str, modulus: Modulus, parts: Parts, *, accumulate: bool) -> Routine:
    n = modulus.limbs
    code = Routine(name, f"[x0] {'+=' if accumulate else '='} [x1] * [x2] on {2 * n + 1} limbs", 3)
    (total,) = code.keep_arguments(1)
    if accumulate:
        product = code.reserve(2 * n)
        code.call(parts.mul(n), product)
        stream(code, ADD, total, (total, 2 * n + 1), (product, 2 * n))
    else:
        code.call(parts.mul(n))
        code.store(total + 2 * n, [ZERO])
    return code


def acc_reduce(name: str, modulus: Modulus, parts: Parts) -> Routine:
    code = Routine(name, "[x0] = the signed sum [x1] / R mod p", 2)
    n = modulus.limbs
    out, total = code.keep_arguments(2)
    value = code.reserve(n + 1)
    code.call(parts.redc(n), value, total, code.reserve(n))
    code.comment("add the high half, and a multiple of p that makes the sum non-negative")
    stream(code, ADD, value, (total + n, n + 1), (value, n))
    stream(code, ADD, value, (value, n + 1), (BIAS, n + 1))
    quotient = estimate_quotient(code, modulus, code.load(value + modulus.estimate_shift // 64, 2))
    for mnemonic, start in ("mul", 0), ("umulh", 1):
        for i, limb, (word,) in columns(code, value + start, (value + start, n + 1 - start), (R_MINUS_P, n)):
            if word != ZERO:
                code.emit(mnemonic, word, word, quotient)
            code.emit(ADD[i > 0], limb, limb, word)
    top = None if modulus.has_spare_bit else excess(code, modulus, code.load(value + n, 1)[0], quotient)
    reduce_once(code, modulus, out, value, top)
    return code
