"""F_p on ints and F_p² on pairs of them, each from 0 to p − 1."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Generic, SupportsIndex, TypeVar

from veluforge.binding.native import Buffer, Native, integer, require
from veluforge.binding.orders import power_table, scalar_bytes, search_products, smooth_powers
from veluforge.errors import InputError

Pair = tuple[int, int]
Element = SupportsIndex | Sequence[SupportsIndex]
Value = TypeVar("Value", int, Pair)


class Codec(ABC, Generic[Value]):
    """Moves a field's elements in and out of C memory, and finds its C functions."""

    name: ClassVar[str]
    title: ClassVar[str]
    parts: ClassVar[int]
    _curve_prefix: ClassVar[str]

    def __init__(self, native: Native) -> None:
        self.native: Native = native
        self.size: int = native.p**self.parts  # the number of the field's elements
        self._bytes = 8 * native.limbs
        self._element_bytes = self.parts * self._bytes
        self._from_bytes, self._to_bytes = self.function("from_bytes"), self.function("to_bytes")

    def __reduce__(self) -> tuple[type["Codec[Value]"], tuple[Native]]:
        return type(self), (self.native,)

    def function(self, name: str) -> Any:
        return getattr(self.native, f"{self.name}_{name}")

    def curve_function(self, name: str) -> Any:
        return getattr(self.native, self._curve_prefix + name)

    def new_kernel(self, context: Any = None) -> Any:
        return getattr(self.native, f"{self._curve_prefix}kernel")(context and ctypes.pointer(context))

    def new_scalar(self) -> "ctypes.Array[ctypes.c_char]":
        """As long as an element."""
        return ctypes.create_string_buffer(self._element_bytes)

    def shown(self, element: Value) -> str:
        """As Sage prints it, but without the middle of a long number."""
        from veluforge.spec.integers import to_decimal

        digits = map(to_decimal, [*self.split(element, "an element"), 0][:2])
        re, im = (text if len(text) <= 40 else f"{text[:12]}…{text[-12:]}" for text in digits)
        return re if im == "0" else f"{im}*i + {re}".removeprefix("1*").removesuffix(" + 0")

    def empty(self, count: int = 1) -> Buffer:
        return (ctypes.c_uint64 * (count * self.parts * self.native.limbs))()

    def at(self, buffer: Buffer, index: int) -> Any:
        return ctypes.byref(buffer, index * self._element_bytes)

    def pack(self, *elements: object, what: str = "an element") -> Buffer:
        buffer = self.empty(len(elements))
        for index, element in enumerate(elements):
            encoded = b"".join([part.to_bytes(self._bytes, "little") for part in self.split(element, what)])
            self._from_bytes(self.at(buffer, index), encoded)
        return buffer

    def unpack(self, buffer: Buffer, index: int = 0) -> Value:
        encoded = (ctypes.c_char * self._element_bytes)()
        self._to_bytes(encoded, self.at(buffer, index))
        raw = encoded.raw
        return self._join(
            [int.from_bytes(raw[i : i + self._bytes], "little") for i in range(0, len(raw), self._bytes)]
        )

    def pack_curve(self, a: object) -> Buffer:
        curve = self.empty(2)
        self.curve_function("curve_from_a")(curve, self.pack(a, what="A"))
        return curve

    def unpack_curve(self, curve: Buffer) -> Value:
        a = self.empty()
        self.curve_function("curve_to_a")(a, curve)
        return self.unpack(a)

    def pack_points(self, xs: Sequence[object], what: str = "an x-coordinate") -> Buffer:
        """None is infinity."""
        return self.pack(*(part for x in xs for part in ((1, 0) if x is None else (x, 1))), what=what)

    def ratio(self, buffer: Buffer, numerator: int, denominator: int) -> Value | None:
        """Of two elements of the buffer; None if the second is 0."""
        if self.function("is_zero")(self.at(buffer, denominator)):
            return None
        result = self.empty()
        self.function("inv")(result, self.at(buffer, denominator))
        self.function("mul")(result, result, self.at(buffer, numerator))
        return self.unpack(result)

    def unpack_points(self, points: Buffer, count: int) -> list[Value | None]:
        return [self.ratio(points, 2 * i, 2 * i + 1) for i in range(count)]

    def _reduced(self, value: object, what: str) -> int:
        number = integer(value, what)
        if not 0 <= number < self.native.p:
            raise InputError(f"{what} must be from 0 to p - 1; reduce it modulo p")
        return number

    @abstractmethod
    def split(self, element: object, what: str) -> list[int]: ...

    @abstractmethod
    def _join(self, parts: list[int]) -> Value: ...


class FpCodec(Codec[int]):
    name, title, parts, _curve_prefix = "fp", "F_p", 1, ""

    def split(self, element: object, what: str) -> list[int]:
        return [self._reduced(element, what)]

    def _join(self, parts: list[int]) -> int:
        return parts[0]


class Fp2Codec(Codec[Pair]):
    name, title, parts, _curve_prefix = "fp2", "F_p²", 2, "fp2_"

    def split(self, element: object, what: str) -> list[int]:
        parts = element if isinstance(element, tuple | list) else (element, 0)
        if len(parts) != 2:
            raise InputError(f"{what} in F_p² must be a pair (re, im), not {len(parts)} numbers")
        return [self._reduced(part, what) for part in parts]

    def _join(self, parts: list[int]) -> Pair:
        return parts[0], parts[1]


def codec_for(native: Native, *elements: object) -> Codec[Any]:
    """That of F_p² if any of the elements is a pair."""
    return Fp2Codec(native) if any(isinstance(x, tuple | list) for x in elements) else FpCodec(native)


def listed(values: object, what: str = "points") -> list[Any]:
    if not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list, not {type(values).__name__}")
    return list(values)


def _logarithm(codec: Codec[Any], a: Element, base: Element, order: SupportsIndex) -> int:
    native, function = codec.native, codec.function("log_vartime")
    powers, k = smooth_powers(native, order, "the order"), codec.new_scalar()
    arguments = k, codec.pack(a), codec.pack(base, what="the base"), *power_table(native, powers)
    require(native.run(lambda context: function(context, *arguments), search_products(powers)))
    return int.from_bytes(k.raw, "little")


class _Arithmetic(Generic[Value]):
    def __init__(self, codec: Codec[Value]) -> None:
        self._codec: Codec[Value] = codec

    def add(self, a: Element, b: Element) -> Value:
        return self._apply("add", a, b)

    def sub(self, a: Element, b: Element) -> Value:
        return self._apply("sub", a, b)

    def neg(self, a: Element) -> Value:
        return self._apply("neg", a)

    def mul(self, a: Element, b: Element) -> Value:
        return self._apply("mul", a, b)

    def sqr(self, a: Element) -> Value:
        return self._apply("sqr", a)

    def inv(self, a: Element) -> Value:
        """The inverse of 0 is 0."""
        return self._apply("inv", a)

    def inv_many(self, elements: Iterable[Element]) -> list[Value]:
        """By one inversion. The inverse of 0 is 0."""
        codec, given = self._codec, listed(elements, "the elements")
        inverses = codec.empty(len(given))
        codec.function("inv_many")(inverses, codec.pack(*given), len(given))
        return [codec.unpack(inverses, index) for index in range(len(given))]

    def pow(self, a: Element, exponent: SupportsIndex) -> Value:
        """A negative exponent inverts."""
        codec, number = self._codec, integer(exponent, "the exponent")
        power = codec.pack(a)
        if number < 0:
            codec.function("inv")(power, power)
        reduced = number and (abs(number) - 1) % (codec.size - 1) + 1
        codec.function("pow")(power, power, *scalar_bytes(reduced))
        return codec.unpack(power)

    def log(self, a: Element, base: Element, order: SupportsIndex) -> int:
        """The least k with base^k = a, for a base of exactly that smooth order."""
        return _logarithm(self._codec, a, base, order)

    def sqrt(self, a: Element) -> Value | None:
        """None for a non-square. In F_p with p ≡ 3 mod 4, the root that is itself a square."""
        root = self._codec.empty()
        return None if self._codec.function("sqrt")(root, self._codec.pack(a)) else self._codec.unpack(root)

    def _apply(self, name: str, *operands: Element) -> Value:
        result = self._codec.empty()
        self._codec.function(name)(result, *map(self._codec.pack, operands))
        return self._codec.unpack(result)


class Fp(_Arithmetic[int]):
    def __init__(self, native: Native) -> None:
        super().__init__(FpCodec(native))

    def legendre(self, a: SupportsIndex) -> int:
        """−1, 0 or 1"""
        return int(self._codec.function("legendre")(self._codec.pack(a)))


class Fp2(_Arithmetic[Pair]):
    """(re, im) stands for re + im·i with i² = `nonresidue`."""

    def __init__(self, native: Native) -> None:
        super().__init__(Fp2Codec(native))
        self.nonresidue = native.manifest.nonresidue
