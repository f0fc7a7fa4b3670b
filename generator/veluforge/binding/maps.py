"""Isogenies and isomorphisms between curves, as functions of points."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from veluforge.api.status import Status
from veluforge.binding.native import Buffer, require
from veluforge.binding.orders import power_table, product_of, search_products, smooth_powers
from veluforge.binding.points import Point
from veluforge.binding.x_only import require_chain
from veluforge.errors import InputError

if TYPE_CHECKING:
    from veluforge.binding.curves import Curve


class _ChangeOfModel:
    def __init__(self, codomain: "Curve", coefficients: Buffer) -> None:
        self._codomain, self._coefficients = codomain, coefficients

    def codomain(self) -> "Curve":
        """The curve of the images."""
        return self._codomain

    def _applied(self, coordinates: Buffer) -> Buffer:
        """In place."""
        self._codomain._codec.curve_function("isomorphism_apply")(coordinates, 1, self._coefficients)
        return coordinates


class Isomorphism(_ChangeOfModel):
    """From `E.isomorphism_to(F)`. Call it on a point of E."""

    def __init__(self, domain: "Curve", codomain: "Curve", coefficients: Buffer) -> None:
        super().__init__(codomain, coefficients)
        self._domain = domain

    def domain(self) -> "Curve":
        """The curve whose points it takes."""
        return self._domain

    def degree(self) -> int:
        """1"""
        return 1

    def __call__(self, point: Point) -> Point:
        return Point(self._codomain, self._applied(self._domain._own(point)._copied()))

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return isomorphism, (self._domain, self._codomain)

    def __repr__(self) -> str:
        return f"Isomorphism from {self._domain} to {self._codomain}"


class WeierstrassMap(_ChangeOfModel):
    """From `lib.from_weierstrass`. Call it on the x and y of a point of that curve, or on 0 for infinity."""

    def __call__(self, *coordinates: Any) -> Point:
        given = coordinates[0] if len(coordinates) == 1 else coordinates
        return self._codomain._checked(self._applied(self._codomain._projective(given)))

    def __repr__(self) -> str:
        return f"Isomorphism from a Weierstrass curve to {self._codomain}"


class Isogeny:
    """A cyclic isogeny, from `E.isogeny(K)`. Call it on a point of E.

    It keeps the kernel of each link, so an image costs far less than the isogeny did.
    """

    def __init__(self, kernel: Point, order: SupportsIndex, threads: SupportsIndex) -> None:
        self._kernel, self._domain, self._threads = kernel, kernel.curve(), threads
        codec, native = kernel._codec, kernel._codec.native
        powers = smooth_powers(native, order, "the kernel's order")
        self._degree, self._products = product_of(powers), 6 * search_products(powers)
        self._links = (codec.curve_function("link") * (sum(powers.values()) + 1))()
        reached, start = codec.empty(3), (self._domain._equation, kernel._on_x_line())
        arguments = reached, self._links, None, 0, *start, *power_table(native, powers)
        require_chain(self._run("xychain", *arguments))

        # An even degree leaves any b. The model keeps the domain's, if the codomain has one such.
        def model(curve: Buffer, change: Buffer, b: Buffer) -> Any:
            return codec.curve_function("model_vartime")(curve, change, reached, b)

        found = _model(self._domain, model, [self._domain._is_twist, not self._domain._is_twist])
        assert found, "b is a square, or the non-square times one"
        self._change = _ChangeOfModel(*found)
        self.codomain()._count = self._domain._count

    def degree(self) -> int:
        """The order of its kernel."""
        return self._degree

    def domain(self) -> "Curve":
        """The curve whose points it takes."""
        return self._domain

    def codomain(self) -> "Curve":
        """The quotient. Its B is the domain's, unless it has no such model over the field."""
        return self._change.codomain()

    def __call__(self, point: Point) -> Point:
        image = self._domain._own(point)._copied()
        require(self._run("xychain_eval", image, 1, self._links))
        return Point(self.codomain(), self._change._applied(image))

    def __reduce__(self) -> tuple[type["Isogeny"], tuple[Any, ...]]:
        return Isogeny, (self._kernel, self._degree, self._threads)

    def __repr__(self) -> str:
        powers = smooth_powers(self._domain._codec.native, self._degree, "the degree").items()
        degree = "*".join(f"{prime}^{exponent}".removesuffix("^1") for prime, exponent in powers) or "1"
        return f"Isogeny of degree {degree} from {self._domain} to {self.codomain()}"

    def _run(self, name: str, *arguments: object) -> Status:
        codec = self._domain._codec
        function = codec.curve_function(name)
        return codec.native.run(lambda context: function(context, *arguments), self._products, self._threads)


def isomorphism(domain: "Curve", codomain: "Curve") -> Isomorphism | None:
    coefficients, function = domain._codec.empty(5), domain._codec.curve_function("isomorphism_vartime")
    if function(coefficients, domain._equation, codomain._equation) != Status.OK:
        return None
    codomain._count = codomain._count or domain._count
    return Isomorphism(domain, codomain, coefficients)


def weierstrass_map(template: "Curve", coefficients: Sequence[object], twisted: bool) -> WeierstrassMap:
    """`template` is any curve over the field."""
    codec = template._codec
    packed = codec.pack(*coefficients, what="a coefficient")

    def model(curve: Buffer, change: Buffer, b: Buffer) -> Any:
        return codec.curve_function("from_weierstrass_vartime")(curve, change, packed, b)

    if (found := _model(template, model, [False, True])) is None:
        raise InputError(f"the curve has no Montgomery model over {codec.title}")
    if found[0]._is_twist and not twisted:
        raise InputError(
            f"the curve has no Montgomery model y² = x³ + Ax² + x over {codec.title}; "
            "twisted=True gives one with a factor B before y²"
        )
    return WeierstrassMap(*found)


def _model(
    template: "Curve", find: Callable[[Buffer, Buffer, Buffer], int], sides: Sequence[bool]
) -> "tuple[Curve, Buffer] | None":
    """The first that `find` gives, with the b of a twist or not as each of `sides` says."""
    codec = template._codec
    curve, change = codec.empty(3), codec.empty(5)
    for is_twist in sides:
        b = template.B if is_twist == template._is_twist else template.quadratic_twist().B
        status = find(curve, change, codec.pack(b))
        if status == Status.ERROR_SINGULAR:
            raise InputError("the curve is singular")
        if status == Status.OK:
            return template._with(codec.unpack_curve(curve), is_twist), change
    return None
