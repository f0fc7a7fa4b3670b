"""Frobenius on an ordinary curve: its trace, and its eigenvalues modulo a degree."""

import importlib
from functools import lru_cache

from veluforge.errors import SpecError

_PARI_STACK_BYTES = 1 << 32


def eigenvalues(p: int, trace: int, degree: int) -> tuple[int, int]:
    """The roots of X² − trace·X + p modulo a usable degree, ascending."""
    from sympy.ntheory import sqrt_mod

    root, half = int(sqrt_mod((trace * trace - 4 * p) % degree, degree)), (degree + 1) // 2
    low, high = sorted((trace + sign * root) * half % degree for sign in (1, -1))
    return low, high


def order_modulo(value: int, degree: int) -> int:
    from sympy.ntheory import n_order

    return int(n_order(value, degree))


def extension_trace(p: int, trace: int, extension: int) -> int:
    """The trace over F_(p^extension)."""
    before, current = 2, trace
    for _ in range(extension - 1):
        before, current = current, trace * current - p * before
    return current


@lru_cache(maxsize=16)
def counted_trace(p: int, a: int) -> int:
    """By PARI's point counting, which takes minutes at 500 bits."""
    try:
        pari = importlib.import_module("cypari").pari
    except ImportError:
        raise SpecError(
            "the spec gives no trace, and counting points needs PARI; "
            "add trace = p + 1 - #E(F_p), or `pip install cypari`"
        ) from None
    if pari.stacksizemax() < _PARI_STACK_BYTES:
        pari.allocatemem(pari.stacksize(), _PARI_STACK_BYTES, silent=True)
        pari.default("debugmem", 0)
    return p + 1 - int(pari.ellinit([0, a, 0, 1, 0], p).ellcard())
