"""Isogenies by degree and thread count, each for the codomain and two points, beside plain Vélu."""

import math
from collections.abc import Sequence
from contextlib import ExitStack

import gmpy2

from veluforge.measure.benchmark.subject import Row, Subject, steps_row
from veluforge.measure.harness import Workload
from veluforge.measure.sampling import interleave
from veluforge.measure.workloads import IsogenyRig
from veluforge.plan.planner import odd_degrees
from veluforge.plan.steps import Steps

_SWEPT_DEGREES = 8
_USUAL_DEGREES = (13, 101, 587, 3119)
_PARTS = ("kps", "xisog", "xeval", "whole")
# A warm-up and three rounds of the whole and of the parts, then a count.
_LEAST_CALLS = 8
_LONGEST_PLAIN_DEGREE = 10**6
_WINS_IN_A_ROW = 10
_LAST_CROSSOVER = 2000


def default_degrees(subject: Subject, thread_counts: int, seconds: float) -> list[int]:
    """Of the spec's degrees, a few that are spread evenly in their logarithm and fit in the time."""
    own = odd_degrees(subject.plan.parameters) or list(_USUAL_DEGREES)
    with IsogenyRig(subject.native, subject.field) as rig:

        def fits(degree: int) -> bool:
            steps = rig.planned_steps(degree)
            needed = subject.expected_seconds(degree, steps) * _LEAST_CALLS * thread_counts
            return needed < seconds / 2 and rig.memory(degree, steps) is not None

        fitting = [degree for degree in own if fits(degree)] or [3]
    if fitting[-1] < own[-1]:
        subject.skip(f"degrees above {fitting[-1]}", "they would take too long; name them with --degrees")
    if len(fitting) <= _SWEPT_DEGREES:
        return fitting
    logarithms = {degree: math.log(degree) for degree in fitting}
    least, span = logarithms[fitting[0]], math.log(fitting[-1] / fitting[0])
    targets = (least + span * n / (_SWEPT_DEGREES - 1) for n in range(_SWEPT_DEGREES))
    return sorted({min(fitting, key=lambda degree: abs(logarithms[degree] - target)) for target in targets})


def measure_degree(subject: Subject, degree: int, thread_counts: Sequence[int], seconds: float) -> Row:
    """Plain Vélu is linear in the degree, so where it would take too long, a smaller degree is scaled up."""
    affordable = degree * seconds / (_LEAST_CALLS * subject.expected_seconds(degree, Steps()))
    reach = int(max(min(affordable, _LONGEST_PLAIN_DEGREE), _USUAL_DEGREES[-1]))
    stand_in = min(degree, int(gmpy2.next_prime(reach)))
    plain = (1, "velu")
    with ExitStack() as stack:

        def new_rig() -> IsogenyRig:
            return stack.enter_context(IsogenyRig(subject.native, subject.field))

        shared = new_rig()
        planned = {threads: shared.planned_steps(degree, threads) for threads in thread_counts}
        workloads: dict[tuple[int, str], Workload] = {plain: shared.isogeny((stand_in, Steps()))}
        for threads, steps in planned.items():
            rig = new_rig()
            parts = rig.kps(degree, steps), rig.xisog(), rig.xeval(), shared.isogeny((degree, steps))
            workloads |= {(threads, name): part for name, part in zip(_PARTS, parts, strict=True)}
        samples = interleave(workloads, seconds, most_rounds=101)
        runs = [
            {
                "threads": threads,
                "steps": steps_row(steps),
                "memory_bytes": shared.memory(degree, steps),
                **{part: samples[threads, part].to_json() for part in _PARTS},
                "counts": _counts(subject, degree, steps),
            }
            for threads, steps in planned.items()
        ]
    velu = {
        "estimated_from_degree": stand_in if stand_in < degree else None,
        "whole": samples[plain].scaled(degree / stand_in).to_json(),
        "counts": None if stand_in < degree else _counts(subject, degree, Steps()),
    }
    return {"degree": degree, "runs": runs, "plain_velu": velu}


def measure_crossover(subject: Subject, seconds: float) -> Row:
    """The least prime degree from which √élu beats plain Vélu for several primes in a row."""
    rows: list[Row] = []
    winning: list[int] = []
    degree = 3
    with IsogenyRig(subject.native, subject.field) as rig:
        while len(winning) < _WINS_IN_A_ROW and (degree := int(gmpy2.next_prime(degree))) < _LAST_CROSSOVER:
            steps = next(s for s in (rig.planned_steps(degree), *subject.model.ranked(degree)) if s.j)
            pair = {"velu": rig.isogeny((degree, Steps())), "sqrt": rig.isogeny((degree, steps))}
            samples = interleave(pair, seconds / (4 * _WINS_IN_A_ROW), most_rounds=41)
            gain = samples["velu"].over(samples["sqrt"])
            rows.append({"degree": degree, "steps": steps_row(steps), "speed_up": gain.to_json()})
            winning = [*winning, degree] if gain.median > 1 else []
    return {"degree": winning[0] if len(winning) == _WINS_IN_A_ROW else None, "trials": rows}


def _counts(subject: Subject, degree: int, steps: Steps) -> dict[str, int]:
    with IsogenyRig(subject.counter.native, subject.field) as rig:
        return subject.counter.count(rig.isogeny((degree, steps))).to_json()
