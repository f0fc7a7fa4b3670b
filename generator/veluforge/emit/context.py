"""What every template may read."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

import gmpy2

from veluforge.api import status
from veluforge.chains import transform
from veluforge.chains.divsteps import divsteps_constants
from veluforge.chains.powers import Powers, make_powers
from veluforge.chains.torsion import Torsion, make_torsion
from veluforge.emit.jinja import render
from veluforge.plan.costs import transform_prime_count
from veluforge.plan.planner import Plan
from veluforge.registry.families import family_named


@dataclass(frozen=True)
class Context:
    plan: Plan
    powers: Powers
    chain_registers: int
    torsion: Torsion | None  # of supersingular curves, if p = 3 mod 4
    values: Mapping[str, object]  # these and more, by their names in the templates

    def render(self, template: str, /, **more: object) -> str:
        return render(template, **{**self.values, **more})


def make_context(plan: Plan, more: Mapping[str, object]) -> Context:
    parameters = plan.parameters
    p, prefix, radix = parameters.p, parameters.prefix, 1 << 64 * parameters.limbs
    powers = make_powers(p, parameters.nonresidue)
    registers = max(chain.registers for chain in powers.chains.values())
    torsion = make_torsion(parameters) if p % 4 == 3 else None
    values = {
        **more,
        "plan": plan,
        "backend": plan.backend,
        "parameters": parameters,
        "family": family_named(parameters.family),
        "prefix": prefix,
        "PREFIX": prefix.upper(),
        "limbs": parameters.limbs,
        # The curve functions over F_p have the plain names.
        "curve_prefix": {"fp": prefix, "fp2": f"{prefix}_fp2"},
        "status": status,
        "montgomery": lambda value: value * radix % p,
        "radix": radix,
        "montgomery_factor": pow(-p, -1, 2**64),
        "nonresidue_inverse": pow(parameters.nonresidue, -1, p),
        "quadratic_non_square": next(
            x for x in count() if gmpy2.legendre(x * x - parameters.nonresidue, p) < 0
        ),
        "powers": powers,
        "chain_registers": registers,
        "torsion": torsion,
        "divsteps": divsteps_constants(p),
        "transform": transform.make_transform(p, parameters.nonresidue, transform_prime_count(parameters)),
        "transform_length": transform.MAX_LENGTH,
    }
    return Context(plan, powers, registers, torsion, values)
