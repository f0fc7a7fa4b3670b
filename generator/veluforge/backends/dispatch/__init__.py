"""The `dispatch` back end: several in one x86-64 library, which chooses as it is loaded."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from veluforge.backends.assembly import size_obstacle
from veluforge.backends.x86 import X86_64
from veluforge.cpu import Cpu
from veluforge.errors import InputError
from veluforge.registry.backends import Backend, FieldCode, Files, Progress

if TYPE_CHECKING:
    from veluforge.parameters import Parameters
    from veluforge.plan.costs import Costs
    from veluforge.plan.planner import Plan


class _Dispatch(Backend):
    name, members = "dispatch", ("portable", "asm", "ifma")

    def lack(self, cpu: Cpu, p: int) -> str | None:
        if cpu.triple:
            return size_obstacle(p) or "it is not cross-compiled"
        return size_obstacle(p) or (None if cpu.architecture == X86_64.architecture else "it is for x86-64")

    def reduction(self, p: int) -> str:
        return "that of the back end which the CPU selects"

    def costs(self, parameters: "Parameters") -> "Costs":
        raise InputError("dispatch has a plan for each of ifma, asm and portable; name one of those")

    def field_code(self, plan: "Plan", progress: Progress) -> FieldCode:
        raise NotImplementedError("its members have the field code")

    def join(self, plans: Mapping[str, "Plan"], progress: Progress) -> tuple[Files, dict[str, Files]]:
        from veluforge.backends.dispatch.sources import render_dispatch

        return render_dispatch(plans, progress)


DISPATCH = _Dispatch()
