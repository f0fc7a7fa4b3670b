"""What the bsidh family adds to a library: smooth chains, and the exchange that was broken in 2022."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from veluforge.errors import SpecError
from veluforge.parameters import Parameters
from veluforge.plan.planner import Plan, odd_degrees
from veluforge.programs.torsion_basis import Pair, torsion_basis
from veluforge.sources.addition import Addition
from veluforge.sources.jinja import render

# Supersingular for every p ≡ 3 mod 4, and without the extra automorphisms of A = 0.
_DEFAULT_START_A = 6


@dataclass(frozen=True)
class _Side:
    degree: int
    factors: Sequence[Pair]
    basis: Sequence[Pair]


def addition(plan: Plan, common: Mapping[str, object]) -> Addition:
    parameters = plan.parameters
    if parameters.family != "bsidh":
        return Addition()
    if parameters.p % 4 != 3:
        raise SpecError(
            "the bsidh family needs p ≡ 3 mod 4, as no Montgomery curve over F_p is supersingular otherwise; "
            'say family = "field" for the isogenies alone'
        )
    start_a = _DEFAULT_START_A % parameters.p if parameters.start_a is None else parameters.start_a

    def encoded(elements: Sequence[Pair]) -> int:
        parts = [part for element in elements for part in element]
        return sum(part << 64 * parameters.limbs * place for place, part in enumerate(parts))

    values = {**common, "start_a": start_a, "sides": _sides(parameters, start_a), "encoded": encoded}
    return Addition(
        files={"src/bsidh.h": render("bsidh.h.j2", **values)},
        parts={"fp2": ["bsidh.h"]},
        declarations=render("public/bsidh.h.j2", **values),
        self_tests={"test_bsidh": render("selftest_bsidh.c.j2", **values)},
    )


def _sides(parameters: Parameters, start_a: int) -> list[_Side]:
    """The whole power of 2 goes to the p + 1 side, so the two degrees are coprime."""
    p, usable = parameters.p, set(odd_degrees(parameters))
    plus = [power for power in parameters.p_plus_1.powers if power[0] == 2 or power[0] in usable]
    minus = [power for power in parameters.p_minus_1.powers if power[0] in usable]
    if not minus:
        raise SpecError(
            "the bsidh family needs an odd prime factor of p-1, up to 2^30, among its degrees; "
            'list one above 2^24 under factors, or say family = "field"'
        )
    return [
        _Side(math.prod(q**e for q, e in factors), factors, torsion_basis(p, start_a, exponent, factors))
        for exponent, factors in ((p + 1, plus), (p - 1, minus))
    ]
