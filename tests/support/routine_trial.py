"""Runs assembled routines on the processor against Python's integers, in a child process that may crash."""

import ctypes
import itertools
import random
import subprocess
import sys
from pathlib import Path

ROUTINES = ("mul", "sqr", "add", "sub", "addsub", "acc_mul", "acc_muladd", "acc_add", "acc_sub", "acc_reduce")
WRONG = 3
_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")
GUARD = b"\xa5" * 16


def harness(prefix):
    """Assembly for trial_call(four pointers, kernel number): non-zero if a callee-saved register changed."""
    lines = [".intel_syntax noprefix", ".text", ".globl trial_call", "trial_call:"]
    lines += [f"push {register}" for register in (*_SAVED, "rax")]
    lines += [f"mov {register}, {0x5A5A0 + i}" for i, register in enumerate(_SAVED)]
    lines += ["lea rax, [rip+.Ltrial_table]", "call [rax+8*r8]", "pop rax", "xor eax, eax"]
    for i, register in reversed(list(enumerate(_SAVED))):
        lines += [f"cmp {register}, {0x5A5A0 + i}", "setne cl", "or al, cl", f"pop {register}"]
    lines += ["ret", ".data", ".Ltrial_table:", *(f".quad {prefix}_kernel_{name}" for name in ROUTINES)]
    return "\n".join([*lines, ""])


def trial(library, p, kernel="all", operands="edges", count=20):
    """Tries `count` random operands, after the edge ones unless `operands` is "random"."""
    command = [sys.executable, __file__, library, f"{p:x}", kernel, operands, str(count)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


class Trials:
    """What each kernel must leave in its buffers. A subclass's `matches` makes the call."""

    def __init__(self, p):
        self._p = p
        self._element = 8 * ((p.bit_length() + 63) // 64)
        self._wide = 2 * self._element + 8
        self._unit = pow(2, -8 * self._element, p)

    def check(self, name, a, b, t, *, in_place):
        """One kernel on elements a and b, and a signed sum t."""
        p, e, w = self._p, self._element, self._wide
        outputs, inputs = {
            "mul": lambda: ([(e, a * b * self._unit % p)], [(e, a), (e, b)]),
            "sqr": lambda: ([(e, a * a * self._unit % p)], [(e, a)]),
            "add": lambda: ([(e, (a + b) % p)], [(e, a), (e, b)]),
            "sub": lambda: ([(e, (a - b) % p)], [(e, a), (e, b)]),
            "addsub": lambda: ([(e, (a + b) % p), (e, (a - b) % p)], [(e, a), (e, b)]),
            "acc_mul": lambda: ([(w, a * b)], [(e, a), (e, b)]),
            "acc_muladd": lambda: ([(w, t + a * b)], [(e, a), (e, b)]),
            "acc_add": lambda: ([(w, t + a * b)], [(w, t), (w, a * b)]),
            "acc_sub": lambda: ([(w, t - a * b)], [(w, t), (w, a * b)]),
            "acc_reduce": lambda: ([(e, t * self._unit % p)], [(w, t)]),
        }[name]()
        own = range(len(inputs), len(inputs) + len(outputs))
        may_alias = in_place and outputs[0][0] == inputs[0][0]
        for places in itertools.permutations(range(own.stop), len(outputs)) if may_alias else [own]:
            before = [*inputs, *((size, t if name == "acc_muladd" else -3) for size, _ in outputs)]
            after = list(before)
            for place, output in zip(places, outputs, strict=True):
                after[place] = output
            if not self.matches(name, [*places, *range(len(inputs))], before, after):
                print(f"{name} is wrong for a = {a:#x}, b = {b:#x}, t = {t:#x}")
                sys.exit(WRONG)


class _Routines(Trials):
    def __init__(self, library, p):
        super().__init__(p)
        self._call = ctypes.CDLL(library).trial_call
        self._call.argtypes = [ctypes.c_void_p] * 4 + [ctypes.c_uint64]
        self._buffers = [ctypes.create_string_buffer(self._wide + 2 * len(GUARD)) for _ in range(4)]
        self._addresses = [ctypes.addressof(buffer) + len(GUARD) for buffer in self._buffers]

    def matches(self, name, arguments, before, after):
        for buffer, content in zip(self._buffers, before, strict=False):
            buffer.raw = guarded(*content)
        pointers = [self._addresses[i] for i in arguments] + [None] * (4 - len(arguments))
        clobbered = self._call(*pointers, ROUTINES.index(name))
        pairs = zip(self._buffers, after, strict=False)
        return not clobbered and all(buffer.raw.startswith(guarded(*content)) for buffer, content in pairs)


def guarded(size, value):
    return GUARD + (value % (1 << 8 * size)).to_bytes(size, "little") + GUARD


def edge_operands(p, rng):
    limbs = (p.bit_length() + 63) // 64
    radix, most = 1 << 64 * limbs, 2**30 * p * p

    def patterned(count):
        return sum(rng.choice([0, 1, 2**63, 2**64 - 1, 2**64 - 1, 2**64 - 2]) << 64 * i for i in range(count))

    elements = [x % p for x in (0, 1, -1, -2, p // 2, p // 2 + 1, radix, -radix, (radix >> 64) - 1)]
    pairs = [*itertools.product(elements, repeat=2)]
    pairs += [(patterned(limbs) % p, patterned(limbs) % p) for _ in range(150)]
    for a, b in pairs:
        sums = [0, -1, most, -most, -a * b, a * radix, -a * radix, p * (b << 30), patterned(2 * limbs) % most]
        yield a, b, rng.choice([t for t in sums if abs(t) <= most])


def _main(library, p, kernel, operands, count):
    p, rng = int(p, 16), random.Random(1)
    routines, most = _Routines(str(Path(library).resolve()), p), 2**30 * p * p
    edges = edge_operands(p, rng) if operands == "edges" else ()
    uniform = ((rng.randrange(p), rng.randrange(p), rng.randint(-most, most)) for _ in range(int(count)))
    for a, b, t in itertools.chain(edges, uniform):
        for name in ROUTINES if kernel == "all" else [kernel]:
            routines.check(name, a, b, t, in_place=operands == "edges")


if __name__ == "__main__":
    _main(*sys.argv[1:])
