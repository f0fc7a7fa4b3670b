"""The command that finds primes."""

from pathlib import Path
from typing import Annotated, Any

import typer

from veluforge.cli.console import BackendOption, JsonOption, print_json, print_table, say
from veluforge.cli.optimise import UNITS, ForceOption, MetricOption, RuleOption, TimeOption
from veluforge.errors import InputError
from veluforge.outputs import Output, check_outputs, writing
from veluforge.registry.backends import choose_backend
from veluforge.wording import quoted

_MOST_CANDIDATES = 10_000
_MOST_JOBS = 1024


def search_command(
    bits: Annotated[int, typer.Option(help="The size of p.")],
    keys: Annotated[float, typer.Option(metavar="BITS", help="At least 2^BITS keys.")],
    family: Annotated[str, typer.Option(help="csidh or csurf.")] = "csidh",
    twos: Annotated[
        str | None,
        typer.Option(
            help="The power of two in p + 1, or a range, as in 64 or 8-400 [2 for csidh, 3 for csurf]."
        ),
    ] = None,
    time: TimeOption = "constant",
    rule: RuleOption = None,
    metric: MetricOption = "mults",
    backend: BackendOption = "auto",
    candidates: Annotated[
        int, typer.Option(min=1, max=_MOST_CANDIDATES, help="How many primes to draw.")
    ] = 32,
    best: Annotated[int, typer.Option(min=1, help="How many to write as specs.")] = 3,
    seed: Annotated[int, typer.Option(help="The same seed gives the same primes.")] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=_MOST_JOBS, help="Local processes [one for each core].")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The folder for the specs [search-FAMILY-BITS].")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="The file to resume from [checkpoint.json in that folder].")
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Find primes for a size, family and number of keys, and write the cheapest as specs."""
    from veluforge.design import optimiser, search, workers
    from veluforge.measure.machine import available_cores
    from veluforge.parameters import derive

    if scheduler is not None and jobs:
        raise InputError("--jobs is for local processes; leave it out with --scheduler")
    goal = optimiser.make_goal(keys, time, rule, metric)
    span = _span(str(search.least_twos(family)) if twos is None else twos)
    largest = (1 << min(max(bits, 1), search.MOST_BITS)) - 1
    settings = search.Settings(bits, family, span, goal, choose_backend(backend, largest), seed)
    folder = output or Path(f"search-{family}-{bits}")
    check_outputs([folder / "checkpoint.json"], force=True)
    saved = search.Checkpoint(checkpoint or folder / "checkpoint.json", settings)
    if saved.results:
        say(f"note: carrying on from {len(saved.results)} results in the checkpoint")
    try:
        with (
            workers.local_workers(jobs or available_cores())
            if scheduler is None
            else workers.cluster_workers(scheduler, lambda note: say(f"note: {note}"))
        ) as pool:
            found = search.search(settings, candidates, best, pool, saved, say)
    except KeyboardInterrupt:
        say("Interrupted. The same command carries on from here.")
        raise

    rows, files = [], []
    for cost, spec in found:
        parameters, path = derive(spec), folder / f"{spec.name}.toml"
        files.append(Output(path, spec.to_file(path.parent).encode()))
        rows.append(
            {
                "path": str(path),
                "p": str(spec.p),
                "twos": dict(parameters.p_plus_1.powers)[2],
                "degrees": len(parameters.degrees),
                "largest_degree": parameters.degrees[-1],
                "key_bits": parameters.key_spaces[0].bits,
                "cost": cost,
            }
        )
    with writing(files, force):
        if as_json:
            print_json({"time": time, "metric": metric, "primes": rows})
        else:
            _print_rows(rows, time, metric)


def _print_rows(rows: list[dict[str, Any]], time: str, metric: str) -> None:
    print_table(
        ("spec", "twos", "degrees", "largest", "keys", f"{UNITS[metric]}, {time} time"),
        [
            (
                *(row[key] for key in ("path", "twos", "degrees", "largest_degree")),
                f"2^{row['key_bits']:.2f}",
                f"{row['cost']:,.0f}",
            )
            for row in rows
        ],
    )


def _span(text: str) -> tuple[int, int]:
    ends = text.split("-")
    if len(ends) > 2 or not all(end.isdecimal() and len(end) < 10 for end in ends):
        raise InputError(f"--twos is {quoted(text)}; it takes a number or a range, as in 64 or 8-400")
    return int(ends[0]), int(ends[-1])


COMMANDS = (search_command,)
