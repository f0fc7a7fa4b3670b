"""The supersingularity tests of a prime that is 3 mod 4, and the action of the csidh and csurf families."""

from collections.abc import Mapping

from veluforge.plan.planner import Plan
from veluforge.programs.torsion import make_torsion
from veluforge.sources.addition import Addition
from veluforge.sources.jinja import render


def addition(plan: Plan, common: Mapping[str, object]) -> Addition:
    parameters = plan.parameters
    if parameters.p % 4 != 3:
        return Addition()
    has_action = parameters.family in ("csidh", "csurf")
    values = {**common, "has_action": has_action, "torsion": make_torsion(parameters)}
    return Addition(
        files={"src/protocols.h": render("protocols.h.j2", **values)},
        parts={"fp": ["protocols.h"]},
        declarations=render("public/protocols.h.j2", **values),
        self_tests={"test_action": render("selftest_action.c.j2", **values)} if has_action else {},
    )
