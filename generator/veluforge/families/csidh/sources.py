"""The supersingularity tests of a prime that is 3 mod 4, and the action of the csidh and csurf families."""

import math
from collections.abc import Mapping

from veluforge.backends.ifma.radix import LANES, D, Radix52, digits_of
from veluforge.chains import addition_chain
from veluforge.chains.torsion import Torsion, make_torsion
from veluforge.emit.addition import Addition
from veluforge.emit.jinja import render
from veluforge.families.csidh.plan import (
    LANES_CROSSOVERS,
    has_keys_in_lanes,
    plan_batches,
    plan_batches_in_lanes,
    plan_slots,
)
from veluforge.families.csidh.point_seeds import least_point_seed
from veluforge.families.csidh.tables import ActionTables, make_action_tables
from veluforge.parameters import KeySpace
from veluforge.plan.planner import Plan

# Elligator, with its Legendre symbol.
_DRAW_PRODUCTS = 60
# About half a second, in products of two limbs.
_SELF_TEST_WORK = 10**9


def addition(plan: Plan, common: Mapping[str, object]) -> Addition:
    parameters = plan.parameters
    if parameters.p % 4 != 3:
        return Addition()
    torsion = make_torsion(parameters)
    space = plan.key_space if parameters.family in ("csidh", "csurf") else None
    values = {**common, "has_action": space is not None, "torsion": torsion}
    files, self_tests = {"src/protocols.h": render("core/protocols.h.j2", **values)}, {}
    if space:
        values |= _action_values(plan, space, torsion, common["chain_registers"])
        values["keys_in_lanes"] = has_keys_in_lanes(plan)
        if values["keys_in_lanes"]:
            files["src/keys_in_lanes.c"] = render(
                "families/csidh/keys_in_lanes.c.j2", **values | _lanes_values(plan, space, torsion)
            )
        files["src/group_action.h"] = render("families/csidh/group_action.h.j2", **values)
        self_tests["test_action"] = render("families/csidh/selftest_action.c.j2", **values)
    return Addition(
        files, {"fp": ["protocols.h"]}, render("core/public/protocols.h.j2", **values), self_tests
    )


def _action_values(plan: Plan, space: KeySpace, torsion: Torsion, registers: object) -> dict[str, object]:
    assert isinstance(registers, int)
    parameters, deterministic = plan.parameters, space.rule == "deterministic"
    slots = plan_slots(plan, space) if deterministic else ()
    tables = make_action_tables(plan_batches(plan, space), torsion, slots)
    values: dict[str, object] = {
        "tables": tables,
        "deterministic": deterministic,
        "new_point_products": torsion.products + _DRAW_PRODUCTS,
        "depth": _self_test_depth(plan.parameters.limbs, torsion, tables),
    }
    if deterministic:
        values["start_point_seed"] = least_point_seed(
            parameters.p, parameters.start_a or 0, parameters.degrees
        )
        values["degrees_exceed_hasse"] = math.prod(parameters.degrees) ** 2 > 16 * parameters.p
    if plan.parameters.family == "csurf":
        values["fourth_root"] = addition_chain.search((plan.parameters.p + 1) // 8, max(2, registers))
    return values


def _lanes_values(plan: Plan, space: KeySpace, torsion: Torsion) -> dict[str, object]:
    p = plan.parameters.p
    digits = Radix52(p).digits
    return {
        "tables": make_action_tables(plan_batches_in_lanes(plan, space), torsion),
        "crossovers": LANES_CROSSOVERS,
        "minus_one": [digit for digit in digits_of(-(D**digits) % p, digits) for _ in range(LANES)],
    }


def _self_test_depth(limbs: int, torsion: Torsion, tables: ActionTables) -> str:
    """The most that fits in the self-test's time: "exchange", "step" or "validation"."""
    affordable = _SELF_TEST_WORK // (limbs * limbs + 8)
    batches = [row.plan for row in tables.batches if row.plan.degrees != (2,)]
    rounds = max((batch.bound for batch in batches), default=0) + 2
    action = 3 * rounds * torsion.products + sum(6 * batch.bound * batch.push_products for batch in batches)
    if tables.slots:  # the search for a point seed outweighs the action
        action = 100 * torsion.products
    if 6 * action < affordable:
        return "exchange"
    return "step" if 4 * torsion.products < affordable else "validation"
