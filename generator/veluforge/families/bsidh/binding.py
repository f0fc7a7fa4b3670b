"""The library of the bsidh family: isogenies of smooth degree over F_p², and the broken B-SIDH exchange."""

import ctypes
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding.fields import Element, Fp2Codec, Pair
from veluforge.binding.library import Library
from veluforge.binding.native import integer, require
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

    A side is "p+1" or "p-1". Coordinates are affine and in F_p², and None is infinity.
    """

    def side(self, name: str) -> Side:
        """The degree of that party's isogenies, and its torsion basis."""
        index, codec = _side_index(name), Fp2Codec(self._native)
        curve, basis = codec.empty(2), codec.empty(6)
        require(self._native.bsidh_start(curve, basis, index))
        factors = self._factors(index)
        xs = tuple(codec.unpack(basis, 2 * n) for n in range(3))
        return Side(math.prod(q**e for q, e in factors.items()), factors, codec.unpack_curve(curve), xs)

    def j_invariant(self, A: Element) -> Pair:
        codec = Fp2Codec(self._native)
        fraction = codec.empty(2)
        codec.curve_function("j_invariant")(fraction, codec.pack_curve(A))
        if (j := codec.ratio(fraction, 0, 1)) is None:
            raise InputError(Status.ERROR_SINGULAR.message)
        return j

    def xmul(self, A: Element, x: Element | None, scalar: SupportsIndex) -> Pair | None:
        """x([scalar]P)"""
        codec = Fp2Codec(self._native)
        point = codec.pack_points([x])
        codec.curve_function("xmul")(point, point, *_scalar(scalar), codec.pack_curve(A))
        return codec.ratio(point, 0, 1)

    def ladder3pt(self, A: Element, basis: Iterable[Element], scalar: SupportsIndex) -> Pair | None:
        """x(P + [scalar]Q), from x(P), x(Q) and x(P − Q) of independent points, with P of order above 2."""
        codec = Fp2Codec(self._native)
        xs = list(basis) if isinstance(basis, Iterable) else []
        if len(xs) != 3:
            raise InputError("a basis is three x-coordinates: those of P, Q and P - Q")
        result, points = codec.empty(2), [codec.pack_points([x]) for x in xs]
        codec.curve_function("ladder3pt")(result, *points, *_scalar(scalar), codec.pack_curve(A))
        if not any(result):
            raise InputError("the ladder needs independent P and Q, with P of order above 2")
        return codec.ratio(result, 0, 1)

    def chain(
        self,
        A: Element,
        kernel: Element | None,
        order: SupportsIndex,
        points: Iterable[Element | None] = (),
        threads: SupportsIndex = 1,
    ) -> tuple[Pair, list[Pair | None]]:
        """The codomain and the points' images, for a kernel point whose order divides a side's degree."""
        if not isinstance(points, Iterable):
            raise InputError(f"points must be a list, not {type(points).__name__}")
        codec, xs, factors = Fp2Codec(self._native), list(points), self._factorised(order)
        curve, images = codec.pack_curve(A), codec.pack_points(xs)
        generator = codec.pack_points([kernel], "the kernel's x-coordinate")
        table = (self._native.prime_power * len(factors))(*factors.items())
        arguments = curve, images, len(xs), curve, generator, table, len(factors)
        status = self._run(self._native.chain, arguments, factors, len(xs), threads)
        if status == Status.ERROR_NOT_SQUARE:
            raise InputError("the quotient by (0, 0) has no Montgomery form, as A² - 4 is not a square")
        require(status)
        return codec.unpack_curve(curve), codec.unpack_points(images, len(xs))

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
        status = self._run(function, (*arguments, index), self._factors(index), 3, threads)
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

    def _run(
        self,
        function: Callable[..., int],
        arguments: tuple[Any, ...],
        factors: Mapping[int, int],
        points: int,
        threads: SupportsIndex,
    ) -> Status:
        products = 180 * (points + 3) * sum(math.sqrt(q) * e for q, e in factors.items())
        return self._native.run(lambda context: function(context, *arguments), products, threads)

    def _factors(self, index: int) -> dict[int, int]:
        side = self._native.bsidh_sides[index]
        return {power.prime: power.exponent for power in side.factors[: side.factor_count]}

    def _factorised(self, order: object) -> dict[int, int]:
        number = integer(order, "the order")
        for index in range(len(_SIDES)) if number > 0 else ():
            factors, rest = {}, number
            for prime, most in self._factors(index).items():
                factors[prime] = next(e for e in range(most + 1) if e == most or rest % prime ** (e + 1))
                rest //= prime ** factors[prime]
            if rest == 1:
                return factors
        raise InputError("the order must divide the degree of the p+1 side or of the p-1 side")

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


def _scalar(value: object) -> tuple[bytes, int]:
    number = integer(value, "the scalar")
    if number < 0:
        raise InputError("the scalar must not be negative")
    return number.to_bytes(number.bit_length() // 8 + 1, "little"), number.bit_length()
