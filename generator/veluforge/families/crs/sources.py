"""What the crs family adds to a library."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace

from veluforge.emit.addition import Addition
from veluforge.emit.jinja import render
from veluforge.families.crs.key_warnings import key_warnings
from veluforge.families.crs.plan import Direction, WalkPlan, plan_walk
from veluforge.plan.planner import Plan
from veluforge.status import StepMethod

_SECURITY_BITS = 128
_COUNT_POINTS_UP_TO_BITS = 10
_LARGEST_BYTE_BOUND = 127
_LARGEST_SELF_TEST_DEGREE = 100


def addition(plan: Plan, common: Mapping[str, object]) -> Addition:
    if plan.parameters.family != "crs" or not plan.key_space:
        return Addition()
    from veluforge.families.crs.torsion_groups import make_groups

    cautions = key_warnings(plan.parameters, [plan.key_space])
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    walk = plan_walk(plan)
    round_trip = _round_trip(
        plan_walk(replace(plan, record=None)) if plan.record else walk, plan.parameters.bits
    )
    values = {
        **common,
        "walk": walk,
        "capacities": walk.capacities,
        "groups": make_groups(plan.parameters, walk),
        "order_rounds": _order_rounds(plan.parameters.bits),
        "private_key_bytes": sum(
            2 if max(up.bound, down.bound) > _LARGEST_BYTE_BOUND else 1 for up, down in walk.directions
        ),
        "round_trip": round_trip,
        "key_warning": ". ".join(cautions),
    }
    files = {
        "src/crs.c": render("families/crs/crs.c.j2", **values),
        "src/crs_names.h": render("families/crs/names.h.j2", **values),
        "src/crs_constants.h": render("families/crs/constants.h.j2", **values),
    }
    for capacity in walk.capacities:
        files[f"src/crs_torsion_{capacity}.c"] = render(
            "families/crs/torsion.c.j2", capacity=capacity, **values
        )
    return Addition(
        files=files,
        declarations=render("families/crs/public.h.j2", **values),
        self_tests={"test_crs": render("families/crs/selftest.c.j2", **values)} if round_trip else {},
    )


def _order_rounds(bits: int) -> int:
    """How many pairs of points, one on the curve and one on its twist, expose another order. 0: count them.

    Such a pair is killed by the difference of the orders, at most 4√p. By Mestre's theorem no more than half
    of all pairs are, for p > 229. Nor are more than about 64/√p of them, since the smaller invariant factors
    of the two groups multiply to 4√p at most.
    """
    if bits <= _COUNT_POINTS_UP_TO_BITS:
        return 0
    return math.ceil(_SECURITY_BITS / max(1, (bits - 1) / 2 - 8))


def _round_trip(walk: WalkPlan, bits: int) -> list[tuple[Direction, StepMethod]]:
    """The cheapest torsion step and its opposite. That is an Elkies step unless the field is small."""
    back = StepMethod.ELKIES if bits >= 32 else StepMethod.TORSION
    trips = [
        (there.costs[StepMethod.TORSION].of(1) + home.costs[back].of(1), there, home)
        for pair in walk.directions
        for there, home in (pair, pair[::-1])
        if StepMethod.TORSION in there.costs
        and back in home.costs
        and there.degree < _LARGEST_SELF_TEST_DEGREE
    ]
    if not trips:
        return []
    _, there, home = min(trips, key=lambda trip: trip[0])
    return [(there, StepMethod.TORSION), (home, back)]
