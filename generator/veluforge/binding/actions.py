"""Supersingularity, validation and the class-group action."""

import ctypes
from collections.abc import Mapping
from typing import SupportsIndex

from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native, integer, require
from veluforge.errors import InputError
from veluforge.spec.wording import quoted
from veluforge.status import Status, SupersingularityTest

_TESTS = {test.name.lower().replace("_", "-"): test for test in SupersingularityTest}
_VERDICTS = (Status.ERROR_SINGULAR, Status.ERROR_ORDINARY, Status.ERROR_LEVEL)
_LARGEST_EXPONENT = 2**31 - 1


class Actions:
    _native: Native

    def action(
        self, A: SupportsIndex, exponents: Mapping[SupportsIndex, SupportsIndex], threads: SupportsIndex = 1
    ) -> int:
        """The curve that this many steps of each degree lead to. Variable time; A is not validated."""
        native, codec = self._with_action(), FpCodec(self._native)
        if not isinstance(exponents, Mapping):
            raise InputError("exponents must map degrees to integers, as in {3: 1, 5: -2}")
        degrees = native.manifest.degrees
        vector = dict.fromkeys(degrees, 0)
        for key, exponent in exponents.items():
            if (degree := integer(key, "a degree")) not in vector:
                raise InputError(f"{quoted(str(degree))} is not one of the degrees of {native.manifest.name}")
            vector[degree] = integer(exponent, "an exponent", -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
        curve, packed = codec.pack_curve(A), (ctypes.c_int32 * len(degrees))(*vector.values())
        rounds = 2 * max(map(abs, vector.values()))
        products = 10 * rounds * native.p.bit_length() + sum(200 * abs(e) * d**0.5 for d, e in vector.items())
        require(
            native.run(
                lambda context: native.action_vartime(context, curve, curve, packed), products, threads
            )
        )
        return codec.unpack_curve(curve)

    def is_supersingular(self, A: SupportsIndex, method: str = "auto") -> bool:
        """A singular curve is not."""
        native = self._native
        if native.p % 4 != 3:
            raise InputError(
                f"the supersingularity tests need p ≡ 3 mod 4, and {native.manifest.name} has p ≡ 1"
            )
        if method not in list(_TESTS):
            raise InputError(f"unknown method {quoted(str(method))}; the choices are {', '.join(_TESTS)}")
        a = FpCodec(native).pack(A, what="A")
        products = native.p.bit_length() ** 2 * 2
        return _verdict(
            native.run(lambda context: native.check_supersingular(context, a, _TESTS[method]), products)
        )

    def validate(self, A: SupportsIndex) -> bool:
        """Is A the coefficient of a public key of this scheme?"""
        native, a = self._with_action(), integer(A, "A")
        if not 0 <= a < native.p:
            return False
        key = ((a << 64 * native.limbs) % native.p).to_bytes(8 * native.limbs, "little")
        return _verdict(native.run(lambda context: native.validate(context, key), 40 * native.p.bit_length()))

    def _with_action(self) -> Native:
        manifest = self._native.manifest
        if manifest.family not in ("csidh", "csurf"):
            reason = "p ≡ 1 mod 4" if self._native.p % 4 == 1 else f"its family is {manifest.family}"
            raise InputError(f"{manifest.name} has no CSIDH or CSURF action: {reason}")
        return self._native


def _verdict(status: Status) -> bool:
    if status in _VERDICTS:
        return False
    require(status)
    return True
