"""Fiat-Crypto's functions printed as C, with our glue around them."""

from collections.abc import Sequence

from veluforge.emit.jinja import render
from veluforge.fiat.syntax import (
    ARITIES,
    Expression,
    Input,
    Operation,
    Output,
    Statement,
    Target,
    Variable,
    parse,
)
from veluforge.limbs import limb_count

FIAT_UNIT = "src/fiat_kernels.c"


def fiat_routines(prefix: str, p: int, json_text: str) -> str:
    """C source that defines every mandatory routine of kernels.h."""
    functions = [
        {"name": name, "arity": ARITIES[name], "lines": _lines(body)}
        for name, body in parse(json_text, limb_count(p)).items()
    ]
    return render("core/fiat_kernels.c.j2", prefix=prefix, limbs=limb_count(p), functions=functions)


def _lines(body: Sequence[Statement]) -> list[str]:
    """One line of C for each statement."""
    lines = []
    for statement in body:
        variables = [_target(target) for target in statement.targets if isinstance(target, Variable)]
        first, *others = map(_target, statement.targets)
        value = statement.value
        if others and isinstance(value, Operation):
            operands = ", ".join(map(_expression, value.operands))
            declaration = f"uint64_t {', '.join(variables)}; " if variables else ""
            lines.append(f"{declaration}{value.name}(&{first}, &{others[0]}, {operands});")
        else:
            lines.append(f"{'uint64_t ' if variables else ''}{first} = {_expression(value)};")
    return lines


def _target(target: Target) -> str:
    match target:
        case Variable(number):
            return f"x{number}"
        case Output(limb):
            return f"out1[{limb}]"
        case None:
            return "DROPPED"


def _expression(value: Expression) -> str:
    match value:
        case int():
            return f"UINT64_C({value:#x})"
        case Variable():
            return _target(value)
        case Input(argument, limb):
            return f"arg{argument}[{limb}]"
        case Operation("+" | "&" as operator, (left, right)):
            return f"({_expression(left)} {operator} {_expression(right)})"
        case _:
            return f"{value.name}({', '.join(map(_expression, value.operands))})"
