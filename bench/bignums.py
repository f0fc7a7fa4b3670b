"""Montgomery multiplication in the system's GMP and OpenSSL, each checked against Python's integers."""

import ctypes
import ctypes.util
import random
from collections.abc import Callable
from typing import Any

from veluforge.errors import CheckError
from veluforge.limbs import limb_count
from veluforge.measure.figures import UnavailableError
from veluforge.measure.harness import Calls


def gmp(p: int, *, squaring: bool) -> tuple[str, Calls]:
    """A product and mpn_redc_1, without the final subtraction that a caller would add. Needs 2p < R."""
    dll = _load("gmp", "__gmpn_mul_n", "__gmpn_sqr", "__gmpn_redc_1")
    n = limb_count(p)
    x, y, modulus = (
        (ctypes.c_uint64 * n).from_buffer_copy(value.to_bytes(8 * n, "little"))
        for value in (*_operands(p), p)
    )
    wide = (ctypes.c_uint64 * (2 * n))()
    product = (dll["__gmpn_sqr"], wide, x, n) if squaring else (dll["__gmpn_mul_n"], wide, x, y, n)
    calls = Calls(product, (dll["__gmpn_redc_1"], x, wide, modulus, n, pow(-p, -1, 2**64)))
    version = ctypes.c_char_p.in_dll(dll, "__gmp_version").value or b""
    return _checked(f"GMP {version.decode()}", calls, lambda: bytes(x), p, squaring)


def openssl(p: int, *, squaring: bool) -> tuple[str, Calls]:
    """BN_mod_mul_montgomery, which squares if its operands are one object."""
    dll = _load("crypto", "BN_mod_mul_montgomery", "BN_lebin2bn", "OpenSSL_version")
    size = 8 * limb_count(p)

    def new(function: Any, *arguments: object) -> ctypes.c_void_p:
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def value() -> bytes:
        digits = ctypes.create_string_buffer(size)
        dll.BN_bn2lebinpad(x, digits, size)
        return digits.raw

    x, y, modulus = (new(dll.BN_lebin2bn, n.to_bytes(size, "little"), size, None) for n in (*_operands(p), p))
    scratch, montgomery = new(dll.BN_CTX_new), new(dll.BN_MONT_CTX_new)
    dll.BN_MONT_CTX_set(montgomery, modulus, scratch)
    pointers = (x, x, x if squaring else y, montgomery, scratch)
    calls = Calls((dll.BN_mod_mul_montgomery, *(pointer.value for pointer in pointers)))
    dll.OpenSSL_version.restype = ctypes.c_char_p
    return _checked(" ".join(dll.OpenSSL_version(0).decode().split()[:2]), calls, value, p, squaring)


def _checked(
    name: str, calls: Calls, value: Callable[[], bytes], p: int, squaring: bool
) -> tuple[str, Calls]:
    a, b = _operands(p)
    calls(1)
    if ((int.from_bytes(value(), "little") << 64 * limb_count(p)) - a * (a if squaring else b)) % p:
        raise CheckError(f"{name} gave a wrong Montgomery product, so it is not being called as it expects")
    return name, calls


def _load(name: str, *symbols: str) -> ctypes.CDLL:
    if not (path := ctypes.util.find_library(name)):
        raise UnavailableError(f"lib{name} is not installed")
    dll = ctypes.CDLL(path)
    if missing := [symbol for symbol in symbols if not hasattr(dll, symbol)]:
        raise UnavailableError(f"{path} does not export {', '.join(missing)}")
    return dll


def _operands(p: int) -> tuple[int, int]:
    rng = random.Random(0)
    return rng.randrange(p), rng.randrange(p)
