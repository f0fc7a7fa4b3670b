"""The suite that measures what the shape of a prime is worth: our assembly with and without it."""

import ctypes
import random
from collections.abc import Iterator

from veluforge.backends.x86 import X86_64
from veluforge.backends.x86.listing import field_assembly
from veluforge.cpu import host_cpu
from veluforge.errors import CheckError
from veluforge.limbs import limb_count
from veluforge.measure.figures import Figure, UnavailableError, at_least, speed_up
from veluforge.measure.harness import Calls, compiled
from veluforge.measure.setting import Setting
from veluforge.spec import read_spec

_PRIMES = ("5*2^248-1", "65*2^376-1", "27*2^500-1", "15*2^1004-1", "51*2^2026-1", "2^255-19", "2^500+55")
_WITH_GOALS = ("5*2^248-1", "27*2^500-1")
# The routines are hidden symbols.
_ADDRESSES = """
void timed_kernel_mul(void), timed_kernel_sqr(void);
void (*const mul)(void) = timed_kernel_mul, (*const sqr)(void) = timed_kernel_sqr;
"""


def sparse_primes(setting: Setting) -> Iterator[Figure]:
    """c*2^f - 1 and 2^f + d, beside our generic assembly for the same prime"""
    if host_cpu().architecture != "x86_64" or X86_64.lack(host_cpu()):
        raise UnavailableError("the sparse reductions need x86-64 with BMI2 and ADX")
    for expression in _PRIMES:
        p = read_spec(expression).p
        for name, words in (("mul", "multiplication"), ("sqr", "squaring")):
            samples = setting.measure({kind: chain(p, name, generic=kind) for kind in (False, True)})
            has_goal = name == "mul" and expression in _WITH_GOALS
            goals = {setting.backend: at_least(1.3)} if has_goal else {}
            yield speed_up(
                f"{words}, {expression}", samples[False], "our generic routine", samples[True], goals
            )


def chain(p: int, name: str, *, generic: bool) -> Calls:
    """Dependent calls of the routine `mul` or `sqr`, checked against Python's integers."""
    dll = compiled({"kernels.S": field_assembly("timed", p, generic=generic), "addresses.c": _ADDRESSES})
    limbs, rng = limb_count(p), random.Random(0)
    a, b = rng.randrange(p), rng.randrange(p)
    x, y = ((ctypes.c_uint64 * limbs).from_buffer_copy(n.to_bytes(8 * limbs, "little")) for n in (a, b))
    calls = Calls((ctypes.c_void_p.in_dll(dll, name), x, x, y))
    calls(1)
    if ((int.from_bytes(bytes(x), "little") << 64 * limbs) - a * (b if name == "mul" else a)) % p:
        raise CheckError(f"the routine {name} gave a wrong Montgomery product")
    return calls
