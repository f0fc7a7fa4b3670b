"""Single isogenies of odd prime degree, over F_p or F_p²."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex

from veluforge.api.status import MAX_DEGREE, MAX_STEPS, MAX_THREADS, Status
from veluforge.binding.fields import Codec, Element, codec_for, listed
from veluforge.binding.native import Buffer, Native, integer, require
from veluforge.errors import InputError

StepCounts = Sequence[SupportsIndex] | None

_MOST_TESTED_BITS = 4096


class Isogenies:
    """Coordinates are affine: ints mean F_p, and any pair puts the call in F_p². None is infinity.

    `kernel` is the x-coordinate of a point of order `degree`. `steps` is (#I, #J), or (0, 0) for plain Vélu;
    without it the tuned steps are used, on as many of `threads` as help.
    """

    _native: Native

    def isogeny(
        self,
        A: Element,
        kernel: Element,
        degree: SupportsIndex,
        points: Iterable[Element | None] = (),
        threads: SupportsIndex = 1,
        steps: StepCounts = None,
    ) -> tuple[Any, list[Any]]:
        """The codomain's coefficient, and the x-coordinates of the points' images."""
        xs = listed(points)
        job = _Job(codec_for(self._native, A, kernel, *xs), A, kernel, degree, threads, steps)
        images = job.codec.pack_points(xs)
        job.run(len(xs), images)
        return job.codec.unpack_curve(job.codomain), job.codec.unpack_points(images, len(xs))

    def isogeny_xy(
        self,
        A: Element,
        kernel: Element,
        degree: SupportsIndex,
        points: Iterable[Sequence[Element] | None],
        threads: SupportsIndex = 1,
        steps: StepCounts = None,
    ) -> tuple[Any, list[Any]]:
        """The same for points (x, y) of y² = x³ + Ax² + x, whose images lie on the codomain."""
        pairs = listed(points)
        if not all(pair is None or (isinstance(pair, tuple | list) and len(pair) == 2) for pair in pairs):
            raise InputError("each point must be a pair (x, y), or None for infinity")
        coordinates = [part for pair in pairs for part in ((0, 1, 0) if pair is None else (*pair, 1))]
        codec = codec_for(self._native, A, kernel, *coordinates)
        job = _Job(codec, A, kernel, degree, threads, steps)
        images = codec.pack(*coordinates, what="a coordinate")
        for index, pair in enumerate(pairs):
            if pair is not None and not _is_on_curve(codec, A, *pair):
                raise InputError(f"point {index} is not on the curve")
        count = len(pairs)
        job.run(2 * len(pairs), then=lambda handle: codec.curve_function("xyeval")(images, count, handle))
        affine = [
            (codec.ratio(images, i, i + 2), codec.ratio(images, i + 1, i + 2))
            for i in range(0, 3 * len(pairs), 3)
        ]
        return codec.unpack_curve(job.codomain), [None if x is None else (x, y) for x, y in affine]

    def kernel_polynomial(
        self,
        A: Element,
        kernel: Element,
        degree: SupportsIndex,
        points: Iterable[Element],
        threads: SupportsIndex = 1,
        steps: StepCounts = None,
    ) -> list[Any]:
        """The values at these x of the monic polynomial whose roots are the kernel's x-coordinates."""
        xs = listed(points)
        if any(x is None for x in xs):
            raise InputError("the kernel polynomial has no value at infinity")
        codec = codec_for(self._native, A, kernel, *xs)
        job = _Job(codec, A, kernel, degree, threads, steps)
        arguments = codec.empty(len(xs) + 1), codec.pack_points([None, *xs]), len(xs) + 1
        job.run(len(xs), then=lambda handle: codec.curve_function("kernel_polynomial")(*arguments, handle))
        return [codec.ratio(arguments[0], i + 1, 0) for i in range(len(xs))]


class _Job:
    """One checked isogeny, ready to run."""

    def __init__(
        self, codec: Codec[Any], a: object, kernel: object, degree: object, threads: object, steps: StepCounts
    ) -> None:
        self.codec = codec
        self._degree = integer(degree, "the degree")
        self._threads = integer(threads, "threads", 1, MAX_THREADS)
        if not 0 < self._degree <= MAX_DEGREE:
            refuse_degree(self._degree)
        self._steps = (
            None if steps is None else codec.native.steps(*_step_counts(steps), threads=self._threads)
        )
        self._curve, self._generator = (
            codec.pack_curve(a),
            codec.pack_points([kernel], "the kernel's x-coordinate"),
        )
        self.codomain = codec.empty(2)
        check = codec.curve_function("check_kernel_vartime")
        require(check(self._curve, self._generator, self._degree), f"degree {self._degree}")

    def run(
        self, evaluations: int, points: Buffer | None = None, then: Callable[[Any], int] | None = None
    ) -> None:
        """Finds the codomain, pushes `evaluations` points if given, and passes the kernel to `then`."""
        function, steps = self.codec.curve_function, self._steps
        count = 0 if points is None else evaluations

        def call(context: Any) -> int:
            handle = self.codec.new_kernel(context)
            try:
                status: int = function("isogeny")(
                    handle, self.codomain, points, count, self._curve, self._generator, self._degree, steps
                )
                return status or (then(handle) if then else 0)
            finally:
                function("kernel_free")(handle)

        # Steps of the caller's choosing may be as slow as plain Vélu.
        per_job = 3 * self._degree if self._steps else 60 * math.sqrt(self._degree)
        products = 3 ** (self.codec.parts - 1) * per_job * (evaluations + 2)
        require(self.codec.native.run(call, products, self._threads), f"degree {self._degree}")


def refuse_degree(degree: int, subject: str = "") -> None:
    """For a degree that cannot be used. A smooth one is meant for a chain, so its size is no fault."""
    import gmpy2

    if degree <= MAX_DEGREE or gmpy2.powmod(gmpy2.primorial(1000), degree.bit_length(), degree) == 0:
        require(Status.ERROR_DEGREE, subject)
    if degree.bit_length() <= _MOST_TESTED_BITS and not gmpy2.is_prime(degree):
        subject = f"{subject}: {Status.ERROR_DEGREE.message}".removeprefix(": ")
    require(Status.ERROR_LIMIT, subject)


def _step_counts(steps: object) -> list[int]:
    if not isinstance(steps, tuple | list) or len(steps) != 2:
        raise InputError("steps must be a pair (#I, #J)")
    return [integer(count, "#I and #J", 0, MAX_STEPS) for count in steps]


def _is_on_curve(codec: Codec[Any], a: object, x: object, y: object) -> bool:
    side, abscissa, ordinate = codec.pack(a), codec.pack(x), codec.pack(y)
    for operation, operand in (
        ("add", abscissa),
        ("mul", abscissa),
        ("add", codec.pack(1)),
        ("mul", abscissa),
    ):
        codec.function(operation)(side, side, operand)
    codec.function("sqr")(ordinate, ordinate)
    return bool(codec.function("equal")(side, ordinate))
