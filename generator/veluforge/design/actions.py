"""A library's action on uniform keys, as a workload for timing or counting."""

import ctypes
import math
import random
import statistics
from collections.abc import Iterator
from dataclasses import replace

from veluforge.binding.fields import FpCodec
from veluforge.binding.library import Library
from veluforge.binding.native import Native
from veluforge.design.prices import Prices
from veluforge.keyspace.rules import rule_named
from veluforge.library.request import Request
from veluforge.measure.counts import Counter
from veluforge.measure.harness import Calls, Workload
from veluforge.parameters import KeySpace, derive
from veluforge.registry.backends import scalar_backend


def uniform_key(space: KeySpace, rng: random.Random) -> list[int]:
    """For measurements only: neither secret nor constant time."""
    exponents = []
    for width, bound in zip(space.batch_sizes, space.batch_bounds, strict=True):
        for left in range(width, 0, -1):
            values, chances = zip(*rule_named(space.rule).chances(left, bound), strict=True)
            exponents += rng.choices(values, chances)
            bound -= abs(exponents[-1])
    return exponents


def action_workload(native: Native, space: KeySpace, start_a: int, time: str) -> Workload:
    """Each call has a new key, and starts from the curve on which the last one ended."""
    if rule_named(space.rule).is_deterministic and time == "constant":
        return _deterministic_workload(native, space, start_a)
    curve, context, rng = FpCodec(native).pack_curve(start_a), native.context(), random.Random(0)
    function = native.action if time == "constant" else native.action_vartime

    def calls(repeats: int) -> Iterator[tuple[object, ...]]:
        for _ in range(repeats):
            key = uniform_key(space, rng)
            yield function, context, curve, curve, (ctypes.c_int32 * len(key))(*key)

    return lambda repeats: Calls(*calls(repeats), checked=True)(1)


def _deterministic_workload(native: Native, space: KeySpace, start_a: int) -> Workload:
    """Its time is the same on every curve, so one point seed serves all calls. Each ends in an inversion."""
    library, context, rng = Library(native), native.context(), random.Random(0)
    start, secret = _buffer(library.encode_public_key(start_a)), _buffer(bytes(library.shared_secret_bytes))

    def calls(repeats: int) -> Iterator[tuple[object, ...]]:
        for _ in range(repeats):
            key = _buffer(bytes(exponent % 256 for exponent in uniform_key(space, rng)))
            yield native.shared_secret_prevalidated, context, secret, key, start

    return lambda repeats: Calls(*calls(repeats), checked=True)(1)


def _buffer(content: bytes) -> object:
    return ctypes.create_string_buffer(content, len(content))


def counted_cost(request: Request, time: str, runs: int) -> tuple[float, float]:
    """The mean of two or more actions in the "mults" metric, and its standard error."""
    request = replace(request, backend=scalar_backend(request.backend))
    parameters, counter = derive(request.spec), Counter(request)
    space, prices = parameters.key_space(request.keyspace), Prices(parameters, request.backend, "mults")
    assert space
    workload = action_workload(counter.native, space, parameters.start_a or 0, time)
    costs = [prices.counted(counter.count(workload)) for _ in range(runs)]
    return statistics.fmean(costs), statistics.stdev(costs) / math.sqrt(runs)
