"""Montgomery curves over F_p and F_p², with Sage's names."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding import maps
from veluforge.binding.fields import Codec, Element, codec_for, listed
from veluforge.binding.native import Buffer, Native, require
from veluforge.binding.orders import positive, power_table, product_of, scalar_bytes, smooth_powers
from veluforge.binding.points import Point
from veluforge.errors import InputError


class Curve:
    """B·y² = x³ + A·x² + x. B is 1, or on a twist the field's fixed non-square. `lib.curve` makes one.

    E(x, y) is a point, and E(0) is infinity. Curves are equal if their fields and coefficients are.
    """

    def __init__(self, codec: Codec[Any], a: object, is_twist: bool = False) -> None:
        self._codec, self._is_twist = codec, is_twist
        self._equation = codec.empty(3)
        codec.curve_function("xy_curve_from_a")(self._equation, packed := codec.pack(a, what="A"))
        if is_twist:
            codec.curve_function("xy_curve_twist")(self._equation, self._equation)
        require(codec.curve_function("xy_check")(codec.pack(0, 1, 0), self._equation))
        self._a, self._b = codec.unpack(packed), codec.unpack(self._equation, 2)
        self._count: int | None = None

    @property
    def A(self) -> Any:
        """An int over F_p, and a pair over F_p²."""
        return self._a

    @property
    def B(self) -> Any:
        """1, unless the curve is a twist."""
        return self._b

    def j_invariant(self) -> Any:
        """256(A² − 3)³/(A² − 4)"""
        fraction = self._codec.empty(2)
        self._codec.curve_function("j_invariant")(fraction, self._equation)
        return self._codec.ratio(fraction, 0, 1)

    def quadratic_twist(self) -> "Curve":
        """The curve that has a point above each x for which this one has none."""
        twist = self._with(self._a, not self._is_twist)
        twist._count = self._count and 2 * self._codec.size + 2 - self._count
        return twist

    def order(self) -> int:
        """The number of points. That of a large ordinary curve must come from the spec or `set_order`."""
        from veluforge.binding.counting import required_count

        return required_count(self)

    cardinality = order

    def set_order(self, value: SupportsIndex) -> None:
        """Tells the curve the number of its points, which is checked."""
        from veluforge.binding.counting import has_count

        if not has_count(self, count := positive(value, "the number of points")):
            require(Status.ERROR_POINT_COUNT)
        self._count = count

    def __call__(self, *coordinates: Any) -> Point:
        given = coordinates[0] if len(coordinates) == 1 else coordinates
        if isinstance(given, Point):
            return self._own(given)
        return self._checked(self._projective(given))

    def __contains__(self, point: object) -> bool:
        return isinstance(point, Point) and point.curve() == self

    def is_x_coord(self, x: Element) -> bool:
        """Has the curve a point with this x?"""
        return bool(self.lift_x(x, all=True))

    def lift_x(self, x: Element, all: bool = False) -> Any:
        """The point with this x and the smaller y. With `all`, a list of the none, one or two there are."""
        codec, lifted = self._codec, self._codec.empty(3)
        on_line = codec.pack(x, 1, what="x")
        point = Point(self, lifted)
        if codec.curve_function("xy_lift")(lifted, on_line, self._equation) == Status.OK:
            points = sorted({point, -point}, key=Point.y)
            return points if all else points[0]
        if all:
            return []
        raise InputError("no point on the curve has that x; one on its quadratic_twist() has")

    def random_point(self) -> Point:
        """Any but infinity, from the system's random source."""
        drawn = self._codec.empty(3)
        require(self._codec.curve_function("xy_random_vartime")(None, drawn, self._equation))
        return Point(self, drawn)

    def torsion_basis(self, n: SupportsIndex) -> tuple[Point, Point]:
        """Two points that generate E[n], for a smooth n for which that is rational. Always the same two."""
        codec, native = self._codec, self._codec.native
        order = product_of(powers := smooth_powers(native, n, "n"))
        status, basis = Status.ERROR_NOT_RATIONAL, codec.empty(6)
        if (codec.size - 1) % order == 0:
            arguments = basis, self._equation, *power_table(native, powers), *scalar_bytes(self.order())
            function = codec.curve_function("torsion_basis_vartime")
            products = 1000 * native.p.bit_length() * len(powers).bit_length()
            status = native.run(lambda context: function(context, *arguments), products)
        if status == Status.ERROR_NOT_RATIONAL:
            on_twist = self._count and self.quadratic_twist().order() % order**2 == 0
            hint = "; look on quadratic_twist()" if on_twist else ""
            raise InputError(f"the curve's n-torsion is not rational over {codec.title}{hint}")
        require(status)
        halves = (type(codec.empty(3)).from_buffer(basis, at) for at in (0, len(bytes(basis)) // 2))
        first, second = (Point(self, half, order) for half in halves)
        return first, second

    def isogeny(
        self, kernel: Point, order: SupportsIndex | None = None, threads: SupportsIndex = 1
    ) -> "maps.Isogeny":
        """The quotient by the group that a point of smooth order generates. `order` spares finding that."""
        generator = self._own(kernel)
        return maps.Isogeny(generator, generator.order() if order is None else order, threads)

    def is_isomorphic(self, other: "Curve") -> bool:
        """Over the curves' field."""
        return maps.isomorphism(self, self._comparable(other)) is not None

    def isomorphism_to(self, other: "Curve") -> "maps.Isomorphism":
        """One of those over the curves' field. For the curve itself it is the identity."""
        if (found := maps.isomorphism(self, self._comparable(other))) is None:
            raise InputError(f"the curves are not isomorphic over {self._codec.title}")
        return found

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Curve) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[type["Curve"], tuple[Any, ...], dict[str, Any]]:
        return Curve, (self._codec, self._a, self._is_twist), {"_count": self._count}

    def __repr__(self) -> str:
        def factor(element: Any) -> str:
            text = self._codec.shown(element)
            return {"1": ""}.get(text, f"({text})*" if "+" in text else f"{text}*")

        middle = "" if factor(self._a) == "0*" else f" + {factor(self._a)}x^2"
        field = f"{self._codec.title} of {self._codec.native.manifest.name}"
        return f"Elliptic Curve defined by {factor(self._b)}y^2 = x^3{middle} + x over {field}"

    @property
    def _identity(self) -> tuple[int, Any, bool]:
        return self._codec.native.p, self._a, self._is_twist

    def _with(self, a: object, is_twist: bool) -> "Curve":
        return Curve(self._codec, a, is_twist)

    def _own(self, point: object) -> Point:
        if not isinstance(point, Point):
            raise InputError(f"a point is needed, not {type(point).__name__}; E(x, y) makes one")
        if point._curve is not self and point._curve != self:
            raise InputError(f"the points are on different curves: {point._curve} and {self}")
        return point

    def _comparable(self, other: object) -> "Curve":
        if not isinstance(other, Curve):
            raise InputError(f"a curve is needed, not {type(other).__name__}")
        if other._codec.size != self._codec.size:
            raise InputError("the curves are over different fields")
        return other

    def _projective(self, given: object) -> Buffer:
        if given is None or (isinstance(given, SupportsIndex) and given.__index__() == 0):
            return self._codec.pack(0, 1, 0)
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise InputError("a point is given by x and y, or by 0 for infinity")
        if self._codec.parts == 1 and any(isinstance(part, tuple | list) for part in given):
            raise InputError("the curve is over F_p, so x and y are ints; curve((A, 0)) is over F_p²")
        return self._codec.pack(*given, 1, what="a coordinate")

    def _checked(self, coordinates: Buffer) -> Point:
        require(self._codec.curve_function("xy_check")(coordinates, self._equation))
        return Point(self, coordinates)


class Curves:
    _native: Native

    def curve(self, A: Element) -> Curve:
        """y² = x³ + Ax² + x, over F_p for an int and over F_p² for a pair."""
        return Curve(codec_for(self._native, A), A)

    def from_weierstrass(
        self, coefficients: Sequence[Element], twisted: bool = False
    ) -> tuple[Curve, "maps.WeierstrassMap"]:
        """A Montgomery model of the curve [a1, a2, a3, a4, a6] or [a4, a6], and the map of points to it.

        Any pair puts the curve over F_p². With `twisted`, a model whose B is not 1 will do.
        """
        given = listed(coefficients, "the coefficients")
        if len(given) not in (2, 5):
            raise InputError("a Weierstrass curve has the coefficients [a1, a2, a3, a4, a6] or [a4, a6]")
        template = Curve(codec_for(self._native, *given), 0)
        found = maps.weierstrass_map(template, [0, 0, 0, *given][-5:], twisted)
        return found.codomain(), found
