"""What the bsidh family adds to a library: the exchange that was broken in 2022."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from veluforge.emit.addition import Addition
from veluforge.emit.context import Context
from veluforge.families.bsidh.sides import side_factors
from veluforge.families.bsidh.torsion_basis import Pair, torsion_basis
from veluforge.parameters import Parameters

# Supersingular for every p ≡ 3 mod 4, and without the extra automorphisms of A = 0.
_DEFAULT_START_A = 6


@dataclass(frozen=True)
class _Side:
    degree: int
    factors: Sequence[Pair]
    basis: Sequence[Pair]


def addition(context: Context) -> Addition:
    parameters = context.plan.parameters
    start_a = _DEFAULT_START_A % parameters.p if parameters.start_a is None else parameters.start_a

    def encoded(elements: Sequence[Pair]) -> int:
        parts = [part for element in elements for part in element]
        return sum(part << 64 * parameters.limbs * place for place, part in enumerate(parts))

    values = {"start_a": start_a, "sides": _sides(parameters, start_a), "encoded": encoded}
    return Addition(
        files={"src/bsidh_constants.h": context.render("families/bsidh/constants.h.j2", **values)},
        parts={"fp2": ["runtime/bsidh/exchange.c"]},
        self_tests={"test_bsidh": context.render("families/bsidh/selftest_bsidh.c.j2", **values)},
    )


def _sides(parameters: Parameters, start_a: int) -> list[_Side]:
    p = parameters.p
    plus, minus = side_factors(parameters.degrees, parameters.p_plus_1, parameters.p_minus_1)
    return [
        _Side(math.prod(q**e for q, e in factors), factors, torsion_basis(p, start_a, exponent, factors))
        for exponent, factors in ((p + 1, plus), (p - 1, minus))
    ]
