"""The command that times a library."""

from typing import Annotated

import typer

from veluforge.cli.console import (
    BackendOption,
    JsonOption,
    KeyspaceOption,
    SpecArgument,
    TuningOption,
    UntunedOption,
    print_json,
    print_table,
    say,
    spec_from,
)
from veluforge.errors import InputError
from veluforge.library.request import make_request
from veluforge.wording import quoted


def bench_command(
    spec: SpecArgument,
    as_json: JsonOption = False,
    threads: Annotated[
        str | None,
        typer.Option(help="Thread counts, as in 1,2,4 [1, 2, 4 and 8, as far as there are cores]."),
    ] = None,
    degrees: Annotated[
        str | None, typer.Option(help="Any odd primes, as in 587,3119 [some of the spec's degrees].")
    ] = None,
    seconds: Annotated[float, typer.Option(help="About the longest to measure for, after building.")] = 60,
    backend: BackendOption = "auto",
    keyspace: KeyspaceOption = None,
    tuning: TuningOption = None,
    untuned: UntunedOption = False,
) -> None:
    """Time a library's field operations, isogenies and protocols, and count their operations."""
    from veluforge.measure.benchmark.run import run_benchmark
    from veluforge.measure.benchmark.tables import introduction, tables

    lists = _integers(degrees, "--degrees"), _integers(threads, "--threads")
    request = make_request(spec_from(spec), backend, keyspace, tuning or not untuned)
    report = run_benchmark(request, *lists, seconds, lambda stage: say(f"{request.spec.name}: {stage}"))
    if as_json:
        print_json(report)
        return
    print(introduction(report))
    for table in tables(report):
        print(f"\n{table.title}")
        print_table(table.heading, table.rows)


def _integers(text: str | None, option: str) -> list[int]:
    if text is None:
        return []
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 20 for word in words):
        raise InputError(f"{option} is {quoted(text)}; it takes whole numbers with commas between, as in 3,5")
    return [int(word) for word in words]


COMMANDS = (bench_command,)
