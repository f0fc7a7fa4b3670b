"""The commands that look at specs."""

import json
import textwrap
from collections.abc import Iterable

from veluforge.cli.console import JsonOption, SpecArgument, print_table, say, spec_from
from veluforge.spec import builtin_names, read_spec

BSIDH_IS_BROKEN = (
    "B-SIDH was broken in 2022; the bsidh family is for benchmarks and research, not for secrets"
)


def list_command() -> None:
    """List the built-in specs."""
    specs = map(read_spec, builtin_names())
    rows = [
        (s.name, s.p.bit_length(), s.family, " ".join(k.name for k in s.key_spaces) or "-") for s in specs
    ]
    print_table(("name", "bits", "family", "key spaces"), rows)
    say(f"note: {BSIDH_IS_BROKEN}")


def inspect_command(spec: SpecArgument, as_json: JsonOption = False) -> None:
    """Show a spec's prime and what follows from it."""
    from veluforge.parameters import derive, describe

    parameters = derive(spec_from(spec))
    if parameters.family == "bsidh":
        say(f"note: {BSIDH_IS_BROKEN}")
    if as_json:
        print(json.dumps(describe(parameters), indent=2))
        return
    facts: list[tuple[str, object]] = [
        ("name", parameters.name),
        ("source", parameters.spec.source),
        ("p", parameters.p),
        ("size", f"{parameters.bits} bits in {parameters.limbs} limbs, {-parameters.bits % 64} spare"),
        ("family", f"{parameters.family} (p = {parameters.p % 8} mod 8)"),
        ("p + 1", _product(parameters.p_plus_1.powers, parameters.p_plus_1.cofactor)),
        ("p - 1", _product(parameters.p_minus_1.powers, parameters.p_minus_1.cofactor)),
        ("degrees", f"{len(parameters.degrees)}: {' '.join(map(str, parameters.degrees))}"),
        ("start A", parameters.start_a),
        *(("key space", f"{k.name}: {k.rule}, 2^{k.bits:.3f} keys") for k in parameters.key_spaces),
    ]
    for label, value in facts:
        if value is not None:
            lines = textwrap.wrap(str(value), 100, break_long_words=False)
            print(f"{label:<10} " + f"\n{'':<11}".join(lines))


def _product(powers: Iterable[tuple[int, int]], cofactor: int) -> str:
    factors = [f"{prime}^{exponent}" if exponent > 1 else str(prime) for prime, exponent in powers]
    return " * ".join(factors + [f"({cofactor.bit_length()} bits unfactored)"] * (cofactor > 1))


COMMANDS = (list_command, inspect_command)
