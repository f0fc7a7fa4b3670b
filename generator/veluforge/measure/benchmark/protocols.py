"""Actions, validation and key exchange, called from Python."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial

from veluforge.binding.library import Library
from veluforge.measure.benchmark.limit import TooSlowError, time_limit
from veluforge.measure.benchmark.subject import Row, Subject
from veluforge.measure.harness import python_calls
from veluforge.measure.jobs import SUPERSINGULAR_A
from veluforge.measure.sampling import interleave
from veluforge.measure.workloads import random_exponents
from veluforge.registry.families import family_named

# Each runs on either the timed library or the counted one.
Operation = Callable[[Library], object]

# A trial, a warm-up, three rounds and a count.
_LEAST_CALLS = 6
# Beyond this, even a short walk takes seconds.
_MOST_WALKED_BITS = 2500


def measure_protocols(subject: Subject, seconds: float) -> list[Row]:
    """Operations are tried in order, for as long as the time allows."""
    library, deadline = subject.library, time.monotonic() + seconds
    operations: dict[str, Operation] = {}
    try:
        with time_limit(2 * seconds / _LEAST_CALLS):
            for name, operation in family_named(library.family).operations(subject):
                operation(library)
                operations[name] = operation
    except TooSlowError as error:
        subject.skip("the remaining protocol operations" if operations else "the protocol", str(error))
    if not operations:
        return []
    workloads = {name: python_calls(partial(operation, library)) for name, operation in operations.items()}
    samples = interleave(workloads, deadline - time.monotonic(), least_rounds=2, most_rounds=51)
    return [
        {
            "operation": name,
            "ticks": samples[name].to_json(),
            "counts": subject.counter.count(
                python_calls(partial(operation, subject.counter.build.library))
            ).to_json(),
        }
        for name, operation in operations.items()
    ]


def valid_curve(subject: Subject, rng: random.Random) -> int:
    """A public key's A that is cheap to reach: one step along each of a few small degrees."""
    library = subject.library
    if library.p.bit_length() > _MOST_WALKED_BITS:
        return SUPERSINGULAR_A if library.p % 8 == 3 else library.start_A or 0
    small = [degree for degree in library.degrees if degree > 2][:8]
    chosen = rng.sample(small, min(4, len(small)))
    return library.action(library.start_A or 0, {degree: rng.choice((1, -1)) for degree in chosen})


def class_group_operations(subject: Subject) -> Iterator[tuple[str, Operation]]:
    rng = random.Random(0)
    curve = valid_curve(subject, rng)
    yield "validate", lambda library: library.validate(curve)
    yield (
        "action, variable time",
        lambda library: library.action(curve, random_exponents(subject.native, rng)),
    )
    private, public = subject.library.keygen()
    yield "public_key", lambda library: library.public_key(private)
    yield "shared_secret", lambda library: library.shared_secret(private, public)
