"""Actions and isogenies as a program calls them, on seeded inputs."""

import ctypes
import random
from functools import partial
from itertools import count
from typing import Any

from veluforge.api.core import RANDOM_HOOK
from veluforge.binding.c_types import ctypes_type
from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native
from veluforge.measure.builds import Build, Job
from veluforge.measure.harness import Workload, python_calls
from veluforge.measure.workloads import random_exponents

# For every p ≡ 3 mod 4, as the neighbour of A = 0. It has nothing special about its arithmetic.
SUPERSINGULAR_A = 6


def random_action(ours: Build) -> Workload:
    """Each call has a new key, and starts where the last one ended. Every such workload has the same keys."""
    library, rng = ours.library, random.Random(0)
    curve = library.action(library.start_A or 0, {3: 1, 5: 1})

    def act() -> None:
        nonlocal curve
        curve = library.action(curve, random_exponents(ours.native, rng))

    return python_calls(act)


def seeded_context(native: Native) -> object:
    """Its random bytes are the same in every run."""
    rng = random.Random(0)

    def fill(user: int, out: Any, count: int) -> int:
        ctypes.memmove(out, rng.randbytes(count), count)
        return 0

    return native.context(random=ctypes_type(RANDOM_HOOK)(fill))


def python_isogeny(degree: int) -> Job:
    """The codomain and two points over F_p, with the binding's checks and conversions."""

    def job(ours: Build) -> Workload:
        p = ours.library.p
        arguments = (SUPERSINGULAR_A, _kernel(ours, degree), degree, (p // 3, p // 5))
        return python_calls(partial(ours.library.isogeny, *arguments))

    return job


def _kernel(ours: Build, degree: int) -> int:
    codec, cofactor = FpCodec(ours.native), (ours.library.p + 1) // degree
    scalar = cofactor.to_bytes(8 * ours.native.limbs, "little"), cofactor.bit_length()

    def multiple(x: int) -> int | None:
        point = codec.pack_points([x])
        ours.native.xmul_vartime(point, point, *scalar, codec.pack_curve(SUPERSINGULAR_A))
        return codec.ratio(point, 0, 1)

    return next(filter(None, map(multiple, count(2))))
