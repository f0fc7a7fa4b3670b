"""The library of the bsidh family: its torsion bases, and the broken B-SIDH exchange."""

import ctypes
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding.fields import Codec, Fp2Codec, Pair
from veluforge.binding.library import Library
from veluforge.binding.native import require
from veluforge.binding.orders import search_products
from veluforge.errors import InputError, InvalidKeyError

_SIDES = ("p+1", "p-1")


@dataclass(frozen=True)
class Side:
    """`basis` is x(P), x(Q) and x(P − Q), for a basis of the `degree`-torsion on the start curve `A`."""

    degree: int
    factors: Mapping[int, int]
    A: Pair
    basis: tuple[Pair, ...]


class BsidhLibrary(Library):
    """B-SIDH was broken in 2022: a public key gives away its private key. It is for research only.

    A side is "p+1" or "p-1". `chain`, `xmul`, `ladder3pt` and `j_invariant` work in F_p², even on ints.
    """

    def side(self, name: str) -> Side:
        """The degree of that party's isogenies, and its torsion basis."""
        index, codec = _side_index(name), Fp2Codec(self._native)
        curve, basis = codec.empty(2), codec.empty(6)
        require(self._native.bsidh_start(curve, basis, index))
        factors = self._factors(index)
        xs = tuple(codec.unpack(basis, 2 * n) for n in range(3))
        return Side(math.prod(q**e for q, e in factors.items()), factors, codec.unpack_curve(curve), xs)

    def bsidh_keygen(self, side: str, threads: SupportsIndex = 1) -> tuple[bytes, bytes]:
        """A private and a public key. The scheme is broken: they protect nothing."""
        private, public = self._buffer(1), self._buffer(6)
        self._exchange(self._native.bsidh_keygen, (private, public), side, threads)
        return private.raw, public.raw

    def bsidh_public_key(self, side: str, private_key: bytes, threads: SupportsIndex = 1) -> bytes:
        """The scheme is broken: this gives away the private key."""
        public, private = self._buffer(6), self._key(private_key, "private", 1)
        self._exchange(self._native.bsidh_public_key, (public, private), side, threads)
        return public.raw

    def bsidh_shared_secret(
        self, side: str, private_key: bytes, public_key: bytes, threads: SupportsIndex = 1
    ) -> bytes:
        """The shared curve's j-invariant, for a private key of `side`. The scheme is broken."""
        secret = self._buffer(2)
        keys = self._key(private_key, "private", 1), self._key(public_key, "public", 6)
        self._exchange(self._native.bsidh_shared_secret, (secret, *keys), side, threads)
        return secret.raw

    def _exchange(
        self, function: Callable[..., int], arguments: tuple[Any, ...], side: str, threads: SupportsIndex
    ) -> None:
        index = _side_index(side)
        products = 18 * search_products(self._factors(index))
        status = self._native.run(lambda context: function(context, *arguments, index), products, threads)
        if status == Status.ERROR_PRIVATE_KEY:
            raise InvalidKeyError(f"the private key is not below the degree of the {side} side")
        if status == Status.ERROR_ORDER:
            raise InvalidKeyError(
                f"the public key is not a basis of the {side} side's torsion; "
                f"it must come from a private key of the {_SIDES[1 - index]} side"
            )
        if status in (Status.ERROR_ENCODING, Status.ERROR_SINGULAR):
            require(status, "the public key", InvalidKeyError)
        require(status)

    def _codec_for(self, *elements: object) -> Codec[Any]:
        return Fp2Codec(self._native)

    def _factors(self, index: int) -> dict[int, int]:
        side = self._native.bsidh_sides[index]
        return {power.prime: power.exponent for power in side.factors[: side.factor_count]}

    def _buffer(self, elements: int) -> "ctypes.Array[ctypes.c_char]":
        return ctypes.create_string_buffer(8 * self._native.limbs * elements)

    def _key(self, key: object, kind: str, elements: int) -> bytes:
        if not isinstance(key, bytes | bytearray | memoryview):
            raise InputError(f"a {kind} key must be bytes, not {type(key).__name__}")
        content, length = bytes(key), 8 * self._native.limbs * elements
        if len(content) != length:
            raise InvalidKeyError(f"a {kind} key of {self.name} has {length} bytes, not {len(content)}")
        return content


def _side_index(name: object) -> int:
    if not isinstance(name, str) or name not in _SIDES:
        raise InputError('the side must be "p+1" or "p-1"')
    return _SIDES.index(name)
