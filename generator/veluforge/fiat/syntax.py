"""Fiat-Crypto's JSON, read into trees of numbers and fixed words, so that none of its text can reach C."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from veluforge.errors import CheckError

# The functions that the routines use, and how many elements each takes.
ARITIES = {"mul": 2, "square": 1, "add": 2, "sub": 2}


@dataclass(frozen=True)
class Variable:
    number: int


@dataclass(frozen=True)
class Input:
    argument: int
    """Counted from 1, as in Fiat's `arg1`."""
    limb: int


@dataclass(frozen=True)
class Output:
    limb: int


@dataclass(frozen=True)
class Operation:
    """`+` modulo 2^64 or `&`; or, as the whole of a statement, one of the four primitives."""

    name: str
    operands: tuple["Expression", ...]


Expression = int | Variable | Input | Operation
Target = Variable | Output | None


@dataclass(frozen=True)
class Statement:
    targets: tuple[Target, ...]
    """One for each result; None drops it."""
    value: Expression


Program = Mapping[str, tuple[Statement, ...]]
"""The body of each function in ARITIES."""


@dataclass(frozen=True)
class _Primitive:
    bit_operands: tuple[bool, ...]
    bit_results: tuple[bool, ...]


_PRIMITIVES = {
    "mulx": _Primitive((False, False), (False, False)),
    "addcarryx": _Primitive((True, False, False), (False, True)),
    "subborrowx": _Primitive((True, False, False), (False, True)),
    "cmovznz": _Primitive((True, False, False), (False,)),
}
_CONSTANT = re.compile(r"0x[0-9a-f]{1,16}")
_VARIABLE = re.compile(r"x([1-9][0-9]{0,8})")
_BLANKS = re.compile(r"\s*")


def parse(text: str, limbs: int) -> Program:
    """The functions in the synthesiser's output. Anything outside the known grammar is a CheckError."""
    try:
        functions = list(_objects(text))
        return {name: _FunctionReader(name, limbs).read(functions) for name in ARITIES}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        _refuse(f"{type(error).__name__}: {error}")


def _refuse(reason: str) -> NoReturn:
    raise CheckError(
        f"Fiat-Crypto's output is not in the form that v0.0.25 prints, so it is not used: {reason[:200]}"
    )


def _objects(text: str) -> Iterator[Any]:
    """The output is JSON objects one after another."""
    decoder, position = json.JSONDecoder(), 0
    while (blanks := _BLANKS.match(text, position)) and blanks.end() < len(text):
        value, position = decoder.raw_decode(text, blanks.end())
        yield value


class _FunctionReader:
    """Reads one function. Each name is set once and before use, and no input is read after a write."""

    def __init__(self, name: str, limbs: int) -> None:
        self._name, self._limbs = name, limbs
        self._arguments = range(1, ARITIES[name] + 1)
        # What each name stands for, and whether it is known to be 0 or 1.
        self._readable: dict[str, tuple[Expression, bool]] = {
            f"arg{k}[{i}]": (Input(k, i), False) for k in self._arguments for i in range(limbs)
        }
        self._unwritten = {f"out1[{i}]": Output(i) for i in range(limbs)}

    def read(self, functions: list[Any]) -> tuple[Statement, ...]:
        found = [function for function in functions if function["operation"].endswith(f"_{self._name}")]
        if len(found) != 1:
            self._refuse(f"it is defined {len(found)} times")
        signature = [(item["name"], item["datatype"]) for item in found[0]["returns"] + found[0]["arguments"]]
        names = ["out1", *(f"arg{k}" for k in self._arguments)]
        if signature != [(name, f"u64[{self._limbs}]") for name in names]:
            self._refuse(f"its arguments are not {len(names)} arrays of {self._limbs} limbs")
        body = tuple(map(self._statement, found[0]["body"]))
        if self._unwritten:
            self._refuse(f"{next(iter(self._unwritten))} is never written")
        return body

    def _statement(self, node: Any) -> Statement:
        name = node["operation"]
        bits: tuple[bool, ...]
        if primitive := _PRIMITIVES.get(name):
            form = ("(auto)", {"size": 64}) if len(primitive.bit_results) == 2 else ("u64", None)
            if (node["datatype"], node.get("parameters")) != form:
                self._refuse(f"{name} is not on 64-bit words")
            operands = self._operands(node, len(primitive.bit_operands))
            if any(need and not bit for need, (_, bit) in zip(primitive.bit_operands, operands, strict=True)):
                self._refuse(f"the flag of {name} is not a bit")
            value: Expression = Operation(name, tuple(operand for operand, _ in operands))
            bits = primitive.bit_results
        else:
            value, bit = self._expression({**node, "name": []})
            bits = (bit,)
        return Statement(tuple(self._target(*pair) for pair in zip(node["name"], bits, strict=True)), value)

    def _target(self, name: str, bit: bool) -> Target:
        if name == "_":
            return None
        if name in self._unwritten:
            return self._unwritten.pop(name)
        match = _VARIABLE.fullmatch(name)
        if match is None or name in self._readable:
            self._refuse(f"cannot assign to {name!r}")
        variable = Variable(int(match[1]))
        self._readable[name] = variable, bit
        return variable

    def _operands(self, node: Any, count: int) -> list[tuple[Expression, bool]]:
        if len(node["arguments"]) != count:
            self._refuse(f"{node['operation']} needs {count} operands")
        return [self._expression(argument) for argument in node["arguments"]]

    def _expression(self, node: Any) -> tuple[Expression, bool]:
        """The value, and whether it is known to be 0 or 1."""
        if isinstance(node, str):
            return self._leaf(node)
        name, datatype = node["operation"], node["datatype"]
        if name not in ("static_cast", "+", "&") or datatype not in ("u1", "u64") or node["name"] != []:
            self._refuse(f"unknown operation {name!r} of type {datatype!r}")
        if name == "static_cast":
            [(value, bit)] = self._operands(node, 1)
        else:
            (left, left_bit), (right, right_bit) = self._operands(node, 2)
            value, bit = Operation(name, (left, right)), name == "&" and (left_bit or right_bit)
        if datatype == "u1" and not bit:
            return Operation("&", (value, 1)), True
        return value, bit

    def _leaf(self, text: str) -> tuple[Expression, bool]:
        if _CONSTANT.fullmatch(text):
            return int(text, 16), int(text, 16) <= 1
        if text not in self._readable:
            self._refuse(f"unknown operand {text!r}")
        if isinstance(self._readable[text][0], Input) and len(self._unwritten) < self._limbs:
            self._refuse("it reads an input after writing the output, so it cannot work in place")
        return self._readable[text]

    def _refuse(self, reason: str) -> NoReturn:
        _refuse(f"in {self._name}, {reason}")
