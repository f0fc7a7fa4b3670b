"""Ladders and chains of smooth degree on x-coordinates."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding.fields import Codec, Element, codec_for, listed
from veluforge.binding.native import Native, integer, require
from veluforge.binding.orders import power_table, scalar_bytes, search_products, smooth_powers
from veluforge.errors import InputError


class XOnly:
    """Coordinates are affine, on the curve or its twist. Any pair puts a call in F_p². None is infinity."""

    _native: Native

    def j_invariant(self, A: Element) -> Any:
        """That of y² = x³ + Ax² + x."""
        codec = self._codec_for(A)
        fraction = codec.empty(2)
        codec.curve_function("j_invariant")(fraction, codec.pack_curve(A))
        if (j := codec.ratio(fraction, 0, 1)) is None:
            raise InputError(Status.ERROR_SINGULAR.message)
        return j

    def xmul(self, A: Element, x: Element | None, scalar: SupportsIndex) -> Any:
        """x([scalar]P)"""
        codec = self._codec_for(A, x)
        point = codec.pack_points([x])
        codec.curve_function("xmul")(point, point, *_scalar(scalar), codec.pack_curve(A))
        return codec.ratio(point, 0, 1)

    def ladder3pt(self, A: Element, basis: Iterable[Element], scalar: SupportsIndex) -> Any:
        """x(P + [scalar]Q), from x(P), x(Q) and x(P − Q) of independent points, with P of order above 2."""
        xs = list(basis) if isinstance(basis, Iterable) else []
        if len(xs) != 3:
            raise InputError("a basis is three x-coordinates: those of P, Q and P - Q")
        codec = self._codec_for(A, *xs)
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
    ) -> tuple[Any, list[Any]]:
        """The codomain and the points' images, for a kernel point of any smooth order."""
        xs, powers = listed(points), smooth_powers(self._native, order, "the order")
        codec = self._codec_for(A, kernel, *xs)
        curve, images = codec.pack_curve(A), codec.pack_points(xs)
        generator = codec.pack_points([kernel], "the kernel's x-coordinate")
        arguments = curve, images, len(xs), curve, generator, *power_table(self._native, powers)
        products = 3 * (len(xs) + 3) * search_products(powers)
        require_chain(
            self._native.run(
                lambda context: codec.curve_function("xchain")(context, *arguments), products, threads
            )
        )
        return codec.unpack_curve(curve), codec.unpack_points(images, len(xs))

    def _codec_for(self, *elements: object) -> Codec[Any]:
        return codec_for(self._native, *elements)


def require_chain(status: Status) -> None:
    if status == Status.ERROR_NOT_SQUARE:
        raise InputError(
            "the quotient by (0, 0) has no Montgomery form over F_p, as none of A² - 4, A + 2 and 2 - A is a "
            "square; over F_p², with A as (A, 0), it has one"
        )
    require(status)


def _scalar(value: object) -> tuple[bytes, int]:
    if (number := integer(value, "the scalar")) < 0:
        raise InputError("the scalar must not be negative")
    return scalar_bytes(number)
