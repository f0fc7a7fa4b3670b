"""Each supersingularity test's time and memory, on valid keys and on invalid ones."""

import bisect
import ctypes
import random
import time
from collections.abc import Callable

from veluforge.api.status import Status, SupersingularityTest
from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native
from veluforge.errors import InputError
from veluforge.measure.benchmark.limit import TooSlowError, time_limit
from veluforge.measure.benchmark.protocols import valid_curve
from veluforge.measure.benchmark.subject import Row, Subject
from veluforge.measure.harness import Calls, in_turn
from veluforge.measure.jobs import SUPERSINGULAR_A
from veluforge.measure.sampling import interleave
from veluforge.registry.families import family_named

_MOST_KEYS = 8
_TESTS = {test.name.lower().replace("_", "-"): test for test in SupersingularityTest}
# A trial, a warm-up, two rounds, a count and two measurements of memory.
_LEAST_CALLS = 7
# From here on, a random curve is as good as never supersingular.
_SURELY_ORDINARY = 2**128


def measure_supersingularity(subject: Subject, seconds: float) -> list[Row]:
    if subject.library.p % 4 != 3:
        return []
    try:
        with time_limit(seconds / 2):
            keys = _keys(subject, seconds / 10)
    except TooSlowError as error:
        subject.skip("the supersingularity tests", str(error))
        return []
    cases = [(test, kind) for test in _TESTS for kind in keys if keys[kind]]
    limit = 2 * seconds / (len(cases) * _LEAST_CALLS)
    cases = [(test, kind) for test, kind in cases if _is_usable(subject, test, kind, keys[kind][0], limit)]
    native, counter = subject.native, subject.counter
    workloads = {
        (test, kind): in_turn(supersingularity_check(native, test, a) for a in keys[kind])
        for test, kind in cases
    }
    samples = interleave(workloads, seconds / 2, least_rounds=2, most_rounds=8 * _MOST_KEYS)
    return [
        {
            "test": test,
            "key": kind,
            "ticks": samples[test, kind].to_json(),
            "stack_bytes": supersingularity_check(native, test, keys[kind][0]).stack_bytes(),
            "scratch_bytes": _scratch_bytes(native, test, keys[kind][0]),
            "counts": counter.count(supersingularity_check(counter.native, test, keys[kind][0])).to_json(),
        }
        for test, kind in cases
    ]


def _keys(subject: Subject, seconds: float) -> dict[str, list[int]]:
    library, rng = subject.library, random.Random(0)
    p, has_action = library.p, family_named(library.family).has_csidh_action

    def several(draw: Callable[[], int | None]) -> list[int]:
        drawn: list[int] = []
        deadline = time.monotonic() + seconds / 2
        for _ in range(4 * _MOST_KEYS):
            drawn += [] if (a := draw()) is None else [a]
            if len(drawn) == _MOST_KEYS or (drawn and time.monotonic() > deadline):
                break
        return drawn

    def ordinary() -> int | None:
        a = rng.randrange(p)
        return None if a in (2, p - 2) or (p < _SURELY_ORDINARY and library.is_supersingular(a)) else a

    valid = several(lambda: valid_curve(subject, rng)) if has_action else [SUPERSINGULAR_A % p]
    return {"valid": valid, "invalid": several(ordinary)}


def _is_usable(subject: Subject, test: str, kind: str, a: int, seconds: float) -> bool:
    try:
        with time_limit(seconds):
            subject.library.is_supersingular(a, test)
    except (TooSlowError, InputError) as error:
        subject.skip(f"the {test} test on {kind} keys", str(error))
        return False
    return True


def supersingularity_check(native: Native, test: str, a: int) -> Calls:
    return Calls((native.check_supersingular, None, FpCodec(native).pack(a), _TESTS[test]))


def _scratch_bytes(native: Native, test: str, a: int) -> int:
    """The least that the test accepts. Without any from its caller, it takes that much from the heap."""

    def suffices(size: int) -> bool:
        scratch = ctypes.create_string_buffer(size + 1)
        context = native.context(ctypes.addressof(scratch), size)
        status = native.check_supersingular(context, FpCodec(native).pack(a), _TESTS[test])
        return bool(status != Status.ERROR_SCRATCH)

    enough = next(size for size in (2**n - 1 for n in range(33)) if suffices(size))
    return bisect.bisect_left(range(enough), True, lo=enough // 2, key=suffices)
