"""Fiat-Crypto's recorded JSON, and an interpreter of it that shares nothing with the product's reader."""

import json
import lzma
import re

from support.routines import NAMED_PRIMES
from veluforge.resources import PACKAGE
from veluforge.spec import read_spec

RECORDINGS = PACKAGE / "fiat" / "recordings"
RECORDED = sorted(path.name.removesuffix(".json.xz") for path in RECORDINGS.glob("*.json.xz"))
_PRIMES = NAMED_PRIMES | {
    "toy-dctidh-130": read_spec("toy-dctidh-130").p,
    "sqisign-r3-level1": 3 * 2**324 - 1,
    "sqisign-r3-level3": 27 * 2**500 - 1,
    "sqisign-r3-level5": 17 * 2**664 - 1,
}
RECORDED_PRIMES = {name: _PRIMES[name] for name in RECORDED}


def recorded_text(name):
    return lzma.decompress((RECORDINGS / f"{name}.json.xz").read_bytes()).decode()


def recorded_functions(name):
    """The functions by the rest of their names: `mul`, `mulx_u64` and so on."""
    functions = json.loads("[" + re.sub(r"^}\s*^{", "},{", recorded_text(name), flags=re.MULTILINE) + "]")
    return {f["operation"].removeprefix(f"fiat_{name.replace('-', '_')}_"): f for f in functions}


def interpret(functions, name, *arguments):
    """Runs a field function on integers. Its primitives also run from their own JSON."""
    limbs = len(functions[name]["returns"][0]["lbound"])
    inputs = {
        f"arg{k + 1}[{i}]": x >> 64 * i & 2**64 - 1 for k, x in enumerate(arguments) for i in range(limbs)
    }
    values = _execute(functions, name, inputs)
    return sum(values[f"out1[{i}]"] << 64 * i for i in range(limbs))


def _execute(functions, name, values):
    for statement in functions[name]["body"]:
        if primitive := functions.get(f"{statement['operation']}_u64"):
            inputs = {f"arg{k + 1}": _value(x, values) for k, x in enumerate(statement["arguments"])}
            inner = _execute(functions, f"{statement['operation']}_u64", inputs)
            results = [inner[result["name"]] for result in primitive["returns"]]
        else:
            results = [_value(statement, values)]
        values.update(zip(statement["name"], results, strict=True))
    return values


_OPERATIONS = {
    "static_cast": lambda a: a,
    "=": lambda a: a,
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    ">>": lambda a, b: a >> b,
    "~": lambda a: ~a,
    "!": lambda a: int(not a),
}


def _value(node, values):
    if isinstance(node, str):
        return values[node] if node in values else int(node, 0)
    value = _OPERATIONS[node["operation"]](*(_value(x, values) for x in node["arguments"]))
    modulus = 1 << int(node["datatype"][1:])
    value %= modulus
    return value - modulus if node["datatype"][0] == "i" and 2 * value >= modulus else value
