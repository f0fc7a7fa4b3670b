"""The commands' common arguments, and talking to the user. Only results go to standard output."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from veluforge.registry.backends import listed_backends
from veluforge.release import RELEASE
from veluforge.spec import Spec, read_spec

SpecArgument = Annotated[
    str,
    typer.Argument(
        metavar="SPEC", help="A built-in name, a TOML file, a prime as an expression, or - for stdin."
    ),
]
BackendOption = Annotated[str, typer.Option(help=f"The field code: auto, {', '.join(listed_backends())}.")]
KeyspaceOption = Annotated[
    str | None, typer.Option(help="One of the spec's key spaces; by default the first.")
]
TuningOption = Annotated[
    Path | None, typer.Option(help="A tuning record; by default the spec's, or the one that `tune` kept.")
]
UntunedOption = Annotated[bool, typer.Option("--untuned", help="Use no tuning record.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def spec_from(argument: str) -> Spec:
    """Reads a spec, and tells the user of anything in it that took interpreting."""
    spec = read_spec(argument)
    for note in spec.notes:
        say(f"note: {note}")
    return spec


def print_json(document: Mapping[str, object], indent: int | None = None) -> None:
    print(json.dumps({"generator": RELEASE, **document}, indent=indent))


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that never wrap, so that they can be piped."""
    lines = [list(heading), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
