"""The command that gets Fiat-Crypto's code for a new prime."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from veluforge.cli.console import SpecArgument, say, spec_from
from veluforge.errors import InputError
from veluforge.fiat import store, synthesiser
from veluforge.library.manifest import Manifest
from veluforge.library.request import Request
from veluforge.limbs import limb_count

_NAME_IT = 'keep that file beside the spec, and name it there as fiat = "FILE"'


def fiat_command(
    spec: SpecArgument,
    source: Annotated[
        Path | None, typer.Option("--from", help="Prove this JSON, made elsewhere, and keep it for builds.")
    ] = None,
    run: Annotated[bool, typer.Option("--run", help="Run the synthesiser here, and keep its JSON.")] = False,
) -> None:
    """Print the command that synthesises Fiat-Crypto's code for a prime, or take in its output."""
    from veluforge.library.fiat_json import proved, synthesised
    from veluforge.parameters import derive

    if source and run:
        raise InputError("give --from or --run, not both")
    parameters = derive(spec_from(spec))
    p, found = parameters.p, parameters.spec.fiat or store.at_hand(parameters.p)
    if limb_count(p) == 1 and not source:
        raise InputError(synthesiser.ONE_LIMB)
    if not source and not run:
        if found:
            say(f"note: builds have this prime's JSON already, in {found}")
        say(f"Run this with Fiat-Crypto v0.0.25. Expect {synthesiser.expected_cost(p)[1]}.")
        print(f"{synthesiser.shell_command(p)} > {parameters.name}.json")
        say(f"Then give it to this command with --from; or {_NAME_IT}.")
        return
    store.keep(p, proved(store.read_json(source), p, source) if source else synthesised(p, say))
    use = (
        "Builds use it from now on" if found in (None, store.cache_entry(p)) else f"Builds still use {found}"
    )
    print(f"Proved Fiat-Crypto's JSON for {parameters.name}, and kept it as {store.cache_entry(p)}. {use}.")


def note_fiat(request: Request, manifest: Manifest, directory: Path) -> None:
    """After a build: that it has no Fiat code, or has it from a place that other machines lack."""
    p = request.spec.p
    if not manifest.fiat_json:
        command = f"`veluforge fiat {shlex.quote(str(directory / 'spec.toml'))}` says how to get it"
        way = synthesiser.ONE_LIMB if limb_count(p) == 1 else command
        say(f"note: this library has no Fiat-Crypto code; {way}")
    elif not request.spec.fiat and not store.recording(p):
        say(f"note: other machines lack {directory / manifest.fiat_json}; for them, {_NAME_IT}")


COMMANDS = (fiat_command,)
