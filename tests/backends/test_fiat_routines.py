"""The C printed from Fiat-Crypto's JSON, and what the reader of that JSON refuses."""

import json
import random

import pytest

from support.fiat import RECORDED, RECORDED_PRIMES, interpret, recorded_functions, recorded_text
from support.routines import (
    NAMED_PRIMES,
    PREFIX,
    ROUTINE_CALLS,
    Compiled,
    check_contract,
    memcheck,
    routine_sources,
)
from veluforge.emit.fiat_code import fiat_routines
from veluforge.errors import CheckError
from veluforge.fiat.syntax import Operation, Variable, parse

TOY = "toy-csidh-128"
QUICK = [(TOY, "clang"), (TOY, "gcc"), ("bsidh-256", "gcc"), ("csidh-512", "clang")]
CASES = [
    pytest.param(name, compiler, marks=[] if (name, compiler) in QUICK else [pytest.mark.slow])
    for name in RECORDED
    for compiler in ("clang", "gcc")
]


@pytest.mark.parametrize(("name", "compiler"), CASES)
def test_printed_c_keeps_the_contract_and_matches_the_json(tmp_path, name, compiler):
    p = RECORDED_PRIMES[name]
    routines = Compiled(
        tmp_path, p, routine_sources(p, fiat_routines(PREFIX, p, recorded_text(name)), offered=()), compiler
    )
    check_contract(routines)

    # Operands above p have no right answer, so agreeing on them shows that the programs are the same.
    functions, rng = recorded_functions(name), random.Random(name)
    for bound in [p] * 3 + [routines.radix] * 5:
        a, b, r = rng.randrange(bound), rng.randrange(bound), routines.element()
        for kernel, function, operands in [
            (routines.mul, "mul", (a, b)),
            (routines.sqr, "square", (a,)),
            (routines.add, "add", (a, b)),
            (routines.sub, "sub", (a, b)),
        ]:
            kernel(r, *map(routines.element, operands))
            assert int(r) == interpret(functions, function, *operands), function


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("setting", ["-O1", "-O2", "-O3", "-Os", "-O2 -flto"])
def test_no_secret_branch(tmp_path, setting, compiler):
    p = NAMED_PRIMES["bsidh-256"]
    sources = routine_sources(p, fiat_routines(PREFIX, p, recorded_text("bsidh-256")), offered=())
    assert memcheck(tmp_path, p, sources, ROUTINE_CALLS, compiler, setting.split()) == ""


def test_json_for_another_size_is_refused():
    with pytest.raises(CheckError, match="arrays of 3 limbs"):
        parse(recorded_text(TOY), 3)


@pytest.mark.parametrize(
    "text", ["", "[]", "7", "{}", '{"operation": 1}', "Synthesis failed", "[" * 5000], ids=len
)
def test_other_text_is_refused(text):
    with pytest.raises(CheckError, match="not in the form"):
        parse(text, 2)


def cast(operand, datatype="u64", names=()):
    return {"datatype": datatype, "name": list(names), "operation": "static_cast", "arguments": [operand]}


def parse_toy_with(edit):
    functions = recorded_functions(TOY)
    edit(functions["sub"]["body"])
    return parse("\n".join(map(json.dumps, functions.values())), 2)


EDITS = {
    "cannot assign to 'x1; f": lambda body: body[0].update(name=["x1; f()", "x2"]),
    "cannot assign to 'x1'": lambda body: body.insert(1, body[0]),
    "cannot assign to 'out1.2": lambda body: body[-1].update(name=["out1[2]"]),
    "cannot assign to 'arg1": lambda body: body.insert(0, cast("0x0", names=["arg1[0]"])),
    "unknown operand 'f": lambda body: body[-1].update(arguments=["f()"]),
    "unknown operand 'x3'": lambda body: body.insert(0, cast("x3", names=["x99"])),
    "unknown operand 'arg1.2": lambda body: body.insert(0, cast("arg1[2]", names=["x99"])),
    "unknown operand '0x1000": lambda body: body[-1].update(arguments=[hex(2**64)]),
    "unknown operation 'divide'": lambda body: body[0].update(operation="divide"),
    "of type 'u32'": lambda body: body[-1].update(arguments=[cast("x8", "u32")]),
    "not on 64-bit words": lambda body: body[0].update(parameters={"size": 32}),
    "needs 3 operands": lambda body: body[0]["arguments"].pop(),
    "is not a bit": lambda body: body[0].update(arguments=["arg1[0]"] * 3),
    "never written": lambda body: body.pop(),
    "cannot work in place": lambda body: body[-1].update(arguments=["arg2[0]"]),
    "ValueError": lambda body: body[0].update(name=["x1"]),
    "KeyError": lambda body: body[0].pop("datatype"),
}


@pytest.mark.parametrize("reason", EDITS)
def test_anything_outside_the_grammar_is_refused(reason):
    with pytest.raises(CheckError, match=reason):
        parse_toy_with(EDITS[reason])


def test_a_cast_to_one_bit_is_not_ignored():
    program = parse_toy_with(lambda body: body[-1].update(arguments=[cast("x8", "u1")]))
    assert program["sub"][-1].value == Operation("&", (Variable(8), 1))
