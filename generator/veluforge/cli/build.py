"""The command that writes a library."""

from pathlib import Path
from typing import Annotated

import typer

from veluforge.cli.console import BackendOption, KeyspaceOption, SpecArgument, TuningOption, say, spec_from
from veluforge.cli.specs import BSIDH_IS_BROKEN
from veluforge.library.report import why_skipped
from veluforge.library.request import make_request


def build_command(
    spec: SpecArgument,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The library's folder [out/NAME, or out/NAME-TRIPLE]."),
    ] = None,
    backend: BackendOption = "auto",
    keyspace: KeyspaceOption = None,
    tuning: TuningOption = None,
    untuned: Annotated[bool, typer.Option("--untuned", help="Ignore the record that `tune` kept.")] = False,
    target: Annotated[
        str | None, typer.Option(metavar="TRIPLE", help="Cross-compile, as for aarch64-linux-gnu.")
    ] = None,
) -> None:
    """Generate, compile and check the C library of a spec."""
    from veluforge.library.build import build

    request = make_request(spec_from(spec), backend, keyspace, tuning or not untuned, target=target)
    directory = output or Path("out") / (f"{request.spec.name}-{target}" if target else request.spec.name)
    manifest = build(request, directory, lambda stage: say(f"{request.spec.name}: {stage}"))
    if manifest.family == "bsidh":
        say(f"note: {BSIDH_IS_BROKEN}")
    tuned = f"tuned by {request.record_path}" if request.record else "untuned"
    proof = "its assembly is proved and " if manifest.has_assembly else ""
    machine = f" for {target}" if target else ""
    self_test = f"was {why}" if (why := why_skipped(directory, "self-test")) else "passed"
    print(
        f"Built {manifest.name}{machine} in {directory}: {manifest.backend} back end, {tuned}; "
        f"{proof}its self-test {self_test}."
    )


COMMANDS = (build_command,)
