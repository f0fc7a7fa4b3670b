"""Which back ends this machine can build for a prime, and which reduction each gives it."""

from typing import Any

from veluforge.backends.assembly.sparse import SparseModulus
from veluforge.backends.fiat.program import fiat_obstacle
from veluforge.backends.portable import sources as portable
from veluforge.backends.x86 import listing as x86
from veluforge.cpu import host_cpu
from veluforge.errors import InputError
from veluforge.library.toolchain import BACKENDS, choose_backend


def describe_backends(p: int) -> dict[str, Any]:
    """A JSON-ready account."""
    return {"default_backend": choose_backend("auto", p), "backends": {b: _offer(b, p) for b in BACKENDS}}


def _offer(backend: str, p: int) -> dict[str, Any]:
    try:
        choose_backend(backend, p)
        reason = fiat_obstacle(p) if backend == "fiat" else None
    except InputError as error:
        reason = str(error).removeprefix(f"the {backend} back end cannot be used: ")
    reduction = None if reason else _reduction(backend, p)
    return {"available": reason is None, "reason": reason, "reduction": reduction}


def _reduction(backend: str, p: int) -> str:
    if backend == "dispatch":
        return "that of the back end which the CPU selects"
    if backend == "fiat":
        return "Fiat-Crypto's Montgomery reduction"
    if backend == "portable":
        return _in_words(portable.sparse_modulus(p))
    scalar = _in_words(x86.sparse_modulus(p) if host_cpu().architecture == "x86_64" else None)
    return (
        scalar if backend == "asm" else "generic Montgomery reduction in vectors, and scalar code as in asm"
    )


def _in_words(form: SparseModulus | None) -> str:
    if form is None:
        return "generic Montgomery reduction"
    needed = form.high_limbs + (form.low != -1)
    return f"sparse Montgomery reduction, which multiplies by {needed} of p's {form.limbs} limbs"
