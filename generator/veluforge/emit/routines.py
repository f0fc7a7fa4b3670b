"""The field routines that a back end supplies, described once. The prover states its own contracts.

In a formula R = 2^(64·limbs); t, u and v are accumulators, and every other argument is an element.
A routine that is optional has a fallback in runtime/field/fallbacks.h.
"""

from collections.abc import Collection
from dataclasses import dataclass

from veluforge.emit.jinja import render

# An accumulator holds a signed sum of up to 2^ACCUMULATOR_BITS products.
ACCUMULATOR_BITS = 30


@dataclass(frozen=True)
class Contract:
    """What a routine does, in words. Its arguments are pointers to 64-bit words."""

    name: str
    arguments: tuple[str, ...]
    formula: str
    ranges: str


@dataclass(frozen=True)
class FieldRoutine(Contract):
    """The first `outputs` arguments are written, and the others only read."""

    outputs: int = 1
    optional: bool = False

    @property
    def inputs(self) -> int:
        return len(self.arguments) - self.outputs

    @property
    def uses_accumulator(self) -> bool:
        return "t" in self.arguments

    @property
    def c_parameters(self) -> str:
        return ", ".join(
            f"{'const ' * (i >= self.outputs)}uint64_t *{name}" for i, name in enumerate(self.arguments)
        )


_BINARY = "a, b < p, and then r < p. r may be a or b."
_ROOM = f"t ends as a sum of at most 2^{ACCUMULATOR_BITS} products."

FIELD_ROUTINES = (
    FieldRoutine("mul", ("r", "a", "b"), "r = a*b/R mod p", _BINARY),
    FieldRoutine("sqr", ("r", "a"), "r = a*a/R mod p", "a < p, and then r < p. r may be a."),
    FieldRoutine("add", ("r", "a", "b"), "r = a + b mod p", _BINARY),
    FieldRoutine("sub", ("r", "a", "b"), "r = a - b mod p", _BINARY),
    FieldRoutine(
        "addsub",
        ("sum", "difference", "a", "b"),
        "sum = a + b mod p, difference = a - b mod p",
        "a, b < p, and then so are the outputs. Those are different objects, and either may be a or b.",
        outputs=2,
        optional=True,
    ),
    FieldRoutine("acc_mul", ("t", "a", "b"), "t = a*b", "a, b < p."),
    FieldRoutine("acc_muladd", ("t", "a", "b"), "t += a*b", f"a, b < p. {_ROOM}"),
    FieldRoutine("acc_add", ("t", "u", "v"), "t = u + v", f"{_ROOM} It may be u or v."),
    FieldRoutine("acc_sub", ("t", "u", "v"), "t = u - v", f"{_ROOM} It may be u or v."),
    FieldRoutine(
        "acc_reduce",
        ("r", "t"),
        "r = t/R mod p",
        f"|t| <= 2^{ACCUMULATOR_BITS} * p^2, and then r < p. t is left as it is.",
    ),
)


def routines_header(
    prefix: str, limbs: int, offered: Collection[str] = (), declarations: str = "", fiat_beside: bool = False
) -> str:
    """kernels.h, with a back end's optional routines and further declarations."""
    routines = supplied_routines(offered)
    values = {"declarations": declarations, "fiat_beside": fiat_beside, "field_routines": routines}
    return render("core/kernels.h.j2", prefix=prefix, limbs=limbs, **values)


def supplied_routines(offered: Collection[str]) -> tuple[FieldRoutine, ...]:
    """The mandatory routines, and the optional ones with these names."""
    optional = [routine.name for routine in FIELD_ROUTINES if routine.optional]
    if unknown := sorted(set(offered).difference(optional)):
        raise ValueError(f"{unknown[0]} is not an optional field routine; those are {', '.join(optional)}")
    return tuple(routine for routine in FIELD_ROUTINES if not routine.optional or routine.name in offered)
