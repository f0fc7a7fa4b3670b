"""The command that finds a key space."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from veluforge.cli.console import (
    BackendOption,
    JsonOption,
    SpecArgument,
    print_json,
    print_table,
    say,
    spec_from,
)
from veluforge.library.request import Request
from veluforge.outputs import Output, check_outputs, writing
from veluforge.registry.backends import choose_backend

if TYPE_CHECKING:
    from veluforge.parameters import Parameters

TimeOption = Annotated[str, typer.Option(help="Which action: constant or variable.")]
RuleOption = Annotated[
    str | None,
    typer.Option(
        help="batch, symmetric, nonnegative, parity or deterministic "
        "[batch in constant time, symmetric in variable time]."
    ),
]
MetricOption = Annotated[str, typer.Option(help="What to minimise: mults, or cycles as modelled.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace files that are already there.")]

UNITS = {"mults": "field products", "cycles": "modelled ticks"}

_COUNTED_RUNS = 40


def optimise_command(
    spec: SpecArgument,
    keys: Annotated[
        float | None,
        typer.Option(
            metavar="BITS", help="At least 2^BITS keys [as many as the spec's first key space has]."
        ),
    ] = None,
    time: TimeOption = "constant",
    rule: RuleOption = None,
    metric: MetricOption = "mults",
    backend: BackendOption = "auto",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The new spec's file [NAME-ctBITS.toml, or -vt].")
    ] = None,
    force: ForceOption = False,
    count: Annotated[
        bool, typer.Option("--count", help="Also build the library, and count the products of its action.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Find the bounds or batches of least expected cost for a number of keys, and write them as a spec."""
    from veluforge.design import optimiser
    from veluforge.design.actions import counted_cost
    from veluforge.design.rules import RULES
    from veluforge.parameters import derive

    parameters = derive(spec_from(spec))
    optimiser.require_action(parameters)
    goal = optimiser.make_goal(parameters.key_spaces[0].bits if keys is None else keys, time, rule, metric)
    backend, name = choose_backend(backend, parameters.p), optimiser.derived_name(parameters.name, goal)
    path = output or Path(f"{name}.toml")
    check_outputs([path], force)
    space = optimiser.optimise(parameters, goal, backend)
    note_collisions(parameters, goal.bits)
    result = optimiser.spec_with(parameters, space, name)

    found, *given = (
        {
            "name": one.name,
            "rule": one.rule,
            "bits": one.bits,
            "cost": optimiser.expected_cost(parameters, one, time, metric, backend),
        }
        for one in (space, *(one for one in parameters.key_spaces if one.rule in RULES))
    )
    report: dict[str, Any] = {"name": name, "path": str(path), "time": time, "metric": metric, "given": given}
    report["found"] = found | {"batch_sizes": space.batch_sizes, "batch_bounds": space.batch_bounds}
    if count:
        mean, error = counted_cost(Request(result, backend), time, _COUNTED_RUNS)
        predicted = optimiser.expected_cost(parameters, space, time, "mults", backend)
        report["counted"] = {"mean": mean, "standard_error": error, "predicted": predicted}
    with writing([Output(path, result.to_file(path.parent).encode())], force):
        if as_json:
            print_json(report)
        else:
            _print_report(report)


def note_collisions(parameters: "Parameters", bits: float) -> None:
    if bits > parameters.bits / 2 + 3:
        say(
            f"note: {parameters.name} has only about 2^{parameters.bits // 2} curves, "
            f"so many of 2^{bits:.0f} private keys give the same public key"
        )


def _print_report(report: dict[str, Any]) -> None:
    rows = [(f"{row['name']} (given)", row) for row in report["given"]] + [("optimised", report["found"])]
    print_table(
        ("key space", "rule", "keys", f"{UNITS[report['metric']]}, {report['time']} time"),
        [(label, row["rule"], f"2^{row['bits']:.2f}", f"{row['cost']:,.0f}") for label, row in rows],
    )
    if counted := report.get("counted"):
        print(
            f"Counted over {_COUNTED_RUNS} keys: {counted['mean']:,.0f} ± {counted['standard_error']:,.0f} "
            f"field products, {counted['mean'] / counted['predicted'] - 1:+.1%} from the model."
        )
    print(f"Wrote {report['path']}.")


COMMANDS = (optimise_command,)
