"""What the crs family adds to a library."""

import math
import warnings

from veluforge.emit.addition import Addition
from veluforge.emit.context import Context
from veluforge.emit.runtime_files import runtime_unit
from veluforge.families.crs.key_warnings import key_warnings
from veluforge.families.crs.plan import WalkPlan
from veluforge.families.crs.torsion_groups import make_groups

_SECURITY_BITS = 128
_COUNT_POINTS_UP_TO_BITS = 10


def addition(context: Context) -> Addition:
    plan = context.plan
    assert plan.key_space
    cautions = key_warnings(plan.parameters, [plan.key_space])
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    walk = plan.protocol_as(WalkPlan)
    values = {
        "walk": walk,
        "capacities": walk.capacities,
        "groups": make_groups(plan.parameters, walk),
        "order_rounds": _order_rounds(plan.parameters.bits),
        "round_trip": walk.round_trip,
        "key_warning": ". ".join(cautions),
    }
    files = {
        **runtime_unit("crs/crs.c"),
        "src/crs_constants.h": context.render("families/crs/constants.h.j2", **values),
    }
    for capacity in walk.capacities:
        files[f"src/crs_torsion_{capacity}.c"] = context.render(
            "families/crs/torsion.c.j2", capacity=capacity, **values
        )
    return Addition(
        files=files,
        self_tests={"test_crs": context.render("families/crs/selftest.c.j2", **values)}
        if walk.round_trip
        else {},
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
