"""The points of a curve."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding.native import Buffer, integer, require
from veluforge.binding.orders import positive, power_table, scalar_bytes, search_products, smooth_powers
from veluforge.errors import InputError

if TYPE_CHECKING:
    from veluforge.binding.curves import Curve


class Point:
    """A point of a `Curve`, which makes it: E(x, y), E(0), E.lift_x(x) or E.random_point().

    Points add, subtract, compare and hash, and an integer multiplies one from either side.
    """

    def __init__(self, curve: "Curve", coordinates: Buffer, order: int | None = None) -> None:
        self._curve, self._codec = curve, curve._codec
        self._coordinates = coordinates  # projective, and never changed
        self._order = order

    def curve(self) -> "Curve":
        """The curve that it lies on."""
        return self._curve

    def is_zero(self) -> bool:
        """Is it the point at infinity?"""
        return bool(self._codec.function("is_zero")(self._codec.at(self._coordinates, 2)))

    def xy(self) -> tuple[Any, Any]:
        """The affine coordinates, which infinity has not."""
        if self._affine is None:
            raise InputError("the point at infinity has no affine coordinates")
        return self._affine

    def x(self) -> Any:
        """The affine x-coordinate, as `chain`, `xmul` and `ladder3pt` take it."""
        return self.xy()[0]

    def y(self) -> Any:
        """The affine y-coordinate."""
        return self.xy()[1]

    def order(self) -> int:
        """The least positive n for which n·P is infinity."""
        if self._order is None:
            from veluforge.binding.counting import point_order

            self._order = point_order(self)
        return self._order

    def weil_pairing(self, Q: "Point", n: SupportsIndex) -> Any:
        """e_n(P, Q) for two points of E[n], as PARI's ellweilpairing gives it."""
        return self._pairing("weil_pairing", Q, n, "a point's")

    def tate_pairing(self, Q: "Point", n: SupportsIndex) -> Any:
        """For P in E[n] and any Q: PARI's elltatepairing to the power (q − 1)/n, in a field of q elements."""
        return self._pairing("tate_pairing", Q, n, "the first point's")

    def log(self, basis: Sequence["Point"], order: SupportsIndex | None = None) -> tuple[int, int]:
        """(a, b) with R = aP + bQ and 0 ≤ a, b < n, for a basis (P, Q) of E[n]. `order` spares finding n."""
        if not isinstance(basis, tuple | list) or len(basis) != 2:
            raise InputError("a logarithm needs a basis, as a pair of points (P, Q)")
        codec, native = self._codec, self._codec.native
        first, second = (self._curve._own(point) for point in basis)
        n = max(first.order(), second.order()) if order is None else order
        powers, a, b = smooth_powers(native, n, "the basis's order"), codec.new_scalar(), codec.new_scalar()
        pair = codec.empty(6)
        pair[:] = [*first._coordinates, *second._coordinates]
        arguments = a, b, self._coordinates, pair, self._curve._equation, *power_table(native, powers)
        function = codec.curve_function("coordinates_vartime")
        status = native.run(lambda context: function(context, *arguments), search_products(powers))
        if status == Status.ERROR_POINT_ORDER:
            if n * first or n * second:
                require(Status.ERROR_NOT_BASIS)
            raise InputError("the point is not in the span of the basis: its order does not divide theirs")
        require(status)
        return int.from_bytes(a.raw, "little"), int.from_bytes(b.raw, "little")

    def __add__(self, other: "Point") -> "Point":
        return self._joined("xy_add", other) if isinstance(other, Point) else NotImplemented

    def __radd__(self, other: int) -> "Point":
        """So that `sum` works."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __sub__(self, other: "Point") -> "Point":
        return self._joined("xy_sub", other) if isinstance(other, Point) else NotImplemented

    def __neg__(self) -> "Point":
        return self._result("xy_neg")

    def __mul__(self, scalar: SupportsIndex) -> "Point":
        if not isinstance(scalar, SupportsIndex):
            return NotImplemented
        number = integer(scalar, "the scalar")
        product = self._result("xy_mul", *scalar_bytes(abs(number)), self._curve._equation)
        return -product if number < 0 else product

    __rmul__ = __mul__

    def __bool__(self) -> bool:
        return not self.is_zero()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Point):
            return NotImplemented
        equal = self._codec.curve_function("xy_equal")
        return self._curve == other._curve and bool(equal(self._coordinates, other._coordinates))

    def __hash__(self) -> int:
        return hash(self._affine)

    def __reduce__(self) -> tuple["Curve", tuple[Any, ...]]:
        return self._curve, self._affine or (0,)

    def __repr__(self) -> str:
        if self._affine is None:
            return "(0 : 1 : 0)"
        return f"({' : '.join(map(self._codec.shown, self._affine))} : 1)"

    @cached_property
    def _affine(self) -> tuple[Any, Any] | None:
        if self.is_zero():
            return None
        codec, affine = self._codec, self._codec.empty(2)
        codec.function("inv")(codec.at(affine, 1), codec.at(self._coordinates, 2))
        for index in range(2):
            product = codec.at(affine, index)
            codec.function("mul")(product, codec.at(self._coordinates, index), codec.at(affine, 1))
        return codec.unpack(affine, 0), codec.unpack(affine, 1)

    def _on_x_line(self) -> Buffer:
        projected = self._codec.empty(2)
        self._codec.curve_function("xy_to_x")(projected, self._coordinates)
        return projected

    def _copied(self) -> Buffer:
        return type(self._coordinates).from_buffer_copy(self._coordinates)

    def _result(self, name: str, *arguments: object) -> "Point":
        result = self._codec.empty(3)
        self._codec.curve_function(name)(result, self._coordinates, *arguments)
        return Point(self._curve, result)

    def _joined(self, name: str, other: "Point") -> "Point":
        return self._result(name, self._curve._own(other)._coordinates, self._curve._equation)

    def _pairing(self, name: str, other: "Point", n: SupportsIndex, whose: str) -> Any:
        codec, value = self._codec, self._codec.empty()
        points = self._coordinates, self._curve._own(other)._coordinates
        order = scalar_bytes(positive(n, "n"))
        status = codec.curve_function(name)(value, *points, *order, self._curve._equation)
        if status == Status.ERROR_POINT_ORDER:
            raise InputError(f"{whose} order does not divide n")
        if status == Status.ERROR_ARGUMENT:
            raise InputError("n is far larger than the order of any point over F_p²")
        if status == Status.ERROR_NO_ROOTS:
            raise InputError(f"the n-th roots of unity are not rational over {codec.title}")
        require(status)
        return codec.unpack(value)
