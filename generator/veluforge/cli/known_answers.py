"""The command that writes known-answer files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from veluforge.binding.families import open_library
from veluforge.cli.console import BackendOption, KeyspaceOption, SpecArgument, say, spec_from
from veluforge.cli.outputs import check_outputs, write_output
from veluforge.errors import InputError
from veluforge.library.cache import cached_library
from veluforge.library.request import make_request


def vectors_command(
    spec: SpecArgument,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")] = Path("vectors"),
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")] = 0,
    count: Annotated[int, typer.Option(min=1, max=10000, help="Random cases in each file.")] = 8,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    keyspace: KeyspaceOption = None,
    backend: BackendOption = "auto",
) -> None:
    """Write known-answer files, to test other code against this."""
    from veluforge.vectors import VectorMaker

    request = make_request(spec_from(spec), backend, keyspace)
    maker = VectorMaker(open_library(cached_library(request)), request.spec.trace, seed, count)
    try:
        output.mkdir(parents=True, exist_ok=True)
        for kind in maker.kinds():
            say(f"{request.spec.name}: {kind}")
            path = output / f"{kind}-{request.spec.name}.json"
            content = (json.dumps(maker.document(kind), indent=1) + "\n").encode()
            if not (path.is_file() and path.read_bytes() == content):
                check_outputs([path], force)
                write_output(path, content, force=force)
            print(path)
    except OSError as error:
        raise InputError(f"cannot write to {output}: {error.strerror}") from None
