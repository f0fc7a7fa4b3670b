"""The `fiat` back end: Fiat-Crypto's code."""

from dataclasses import replace
from typing import TYPE_CHECKING

from veluforge.registry.backends import Backend, FieldCode, Progress

if TYPE_CHECKING:
    from veluforge.parameters import Parameters
    from veluforge.plan.costs import Costs
    from veluforge.plan.planner import Plan

_OWN_ROUTINES = ("kernel_mul", "kernel_sqr", "kernel_add", "kernel_sub")
_SCOPE = "Fiat-Crypto's proof covers its internal program, not its JSON, our C or the machine code"


class _Fiat(Backend):
    name = "fiat"

    def missing_tool(self, p: int) -> str | None:
        from veluforge.backends.fiat.program import fiat_obstacle

        return fiat_obstacle(p)

    def reduction(self, p: int) -> str:
        return "Fiat-Crypto's Montgomery reduction"

    def costs(self, parameters: "Parameters") -> "Costs":
        """It reduces every product at once."""
        from veluforge.plan.costs import scalar_costs

        costs = scalar_costs(parameters, product_slowdown=2.8, add_per_limb=2.5)
        return replace(costs, sqr=costs.mul, acc_mul=costs.mul + costs.add, acc_reduce=2)

    def field_code(self, plan: "Plan", progress: Progress) -> FieldCode:
        from veluforge.backends.fiat.sources import fiat_routines

        return FieldCode(
            {"src/kernels.c": fiat_routines(plan.parameters.prefix, plan.parameters.p, progress)}
        )

    def remark_on(self, subject: str) -> str | None:
        return _SCOPE if subject in _OWN_ROUTINES else None


FIAT = _Fiat()
