"""The commands that look at specs."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from veluforge.cli.console import JsonOption, SpecArgument, print_json, print_table, say, spec_from
from veluforge.registry.families import FAMILIES, family_named
from veluforge.spec import builtin_names, read_spec

if TYPE_CHECKING:
    from veluforge.parameters import Parameters


def note_caution(family: str) -> None:
    if caution := family_named(family).caution:
        say(f"note: {caution}")


def list_command() -> None:
    """List the built-in specs."""
    specs = map(read_spec, builtin_names())
    rows = [
        (s.name, s.p.bit_length(), s.family, " ".join(k.name for k in s.key_spaces) or "-") for s in specs
    ]
    print_table(("name", "bits", "family", "key spaces"), rows)
    for family in FAMILIES:
        note_caution(family)


def inspect_command(spec: SpecArgument, as_json: JsonOption = False) -> None:
    """Explain a spec's prime, and what can be generated for it here."""
    from veluforge.library.availability import describe_backends, faults_of_named_files
    from veluforge.parameters import derive, describe

    parameters = derive(spec_from(spec))
    note_caution(parameters.family)
    warnings = family_named(parameters.family).warnings(parameters, parameters.key_spaces)
    warnings += faults_of_named_files(parameters.spec)
    for warning in warnings:
        say(f"warning: {warning}")
    facts = describe(parameters) | describe_backends(parameters.spec) | {"warnings": warnings}
    if as_json:
        print_json(facts, indent=2)
        return
    for label, value in _lines(parameters, facts):
        if value is not None:
            lines = textwrap.wrap(str(value), 100, break_long_words=False, break_on_hyphens=False)
            print(f"{label:<10} " + f"\n{'':<11}".join(lines))


def _lines(parameters: "Parameters", facts: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield from ((key, facts[key]) for key in ("name", "source", "p", "shape"))
    yield "size", f"{parameters.bits} bits in {parameters.limbs} limbs, {facts['spare_bits']} spare"
    yield "p + 1", _product(parameters.p_plus_1.powers, parameters.p_plus_1.cofactor)
    yield "p - 1", _product(parameters.p_minus_1.powers, parameters.p_minus_1.cofactor)
    if not family_named(parameters.family).is_ordinary:
        curve, twist = (
            "2^{two_exponent} and {odd_bits:.1f} odd bits".format(**part)
            for part in facts["torsion"].values()
        )
        yield "torsion", f"{curve} on supersingular curves of exponent p + 1; {twist} on their twists"
    yield "family", f"{parameters.family}: {facts['family_reason']}"
    yield "degrees", f"{len(parameters.degrees)}: {' '.join(map(str, parameters.degrees)) or 'none'}"
    yield "start A", parameters.start_a
    yield "action", f"{'yes' if facts['action']['available'] else 'no'}: {facts['action']['reason']}"
    for space in parameters.key_spaces:
        yield "key space", f"{space.name}: {space.rule}, 2^{space.bits:.3f} keys"
    if parameters.key_spaces:
        yield "", "(the size of a key space is not a security level)"
    for name, offer in facts["backends"].items():
        default = " (the default)" * (name == facts["default_backend"])
        verdict = f"yes{default}; {offer['reduction']}" if offer["available"] else f"no: {offer['reason']}"
        yield "back end", f"{name}: {verdict}"


def _product(powers: Iterable[tuple[int, int]], cofactor: int) -> str:
    factors = [f"{prime}^{exponent}" if exponent > 1 else str(prime) for prime, exponent in powers]
    return " * ".join(factors + [f"({cofactor.bit_length()} bits unfactored)"] * (cofactor > 1))


COMMANDS = (list_command, inspect_command)
