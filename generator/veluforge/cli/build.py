"""The command that writes libraries, and tells whether they are up to date."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veluforge.cli.console import KeyspaceOption, TuningOption, UntunedOption, say, spec_from
from veluforge.cli.fiat import note_fiat
from veluforge.cli.specs import note_caution
from veluforge.cli.tune import tune_and_report
from veluforge.errors import CheckError, InputError, VeluforgeError
from veluforge.library.report import why_skipped
from veluforge.library.request import Request
from veluforge.registry.backends import listed_backends
from veluforge.spec import Spec

if TYPE_CHECKING:
    from veluforge.library.regeneration import Options

_SPEC_HELP = (
    "A built-in name, a TOML file, a prime as an expression, or - for stdin. "
    "With --all, any number of them, or folders of TOML files."
)
_OUTPUT_HELP = "The library's folder [out/NAME, or out/NAME-TRIPLE]. With --all, their parent [out]."
_BACKEND_HELP = (
    f"The field code: auto, {', '.join(listed_backends())} [that of the library which is there, or auto]."
)
_ALL_HELP = "Build those of the specs, by default the built-in ones, whose libraries are not up to date."
_CHECK_HELP = "Write nothing; exit with 1 if a library is stale or edited."


def build_command(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC", help=_SPEC_HELP)] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help=_OUTPUT_HELP)] = None,
    backend: Annotated[str | None, typer.Option(help=_BACKEND_HELP)] = None,
    keyspace: KeyspaceOption = None,
    tuning: TuningOption = None,
    untuned: UntunedOption = False,
    target: Annotated[
        str | None, typer.Option(metavar="TRIPLE", help="Cross-compile, as for aarch64-linux-gnu.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help=_ALL_HELP)] = False,
    check: Annotated[bool, typer.Option("--check", help=_CHECK_HELP)] = False,
    tune: Annotated[
        bool, typer.Option("--tune", help="Tune for this machine first, as `tune` does.")
    ] = False,
) -> None:
    """Generate, compile and check the C library of a spec."""
    from veluforge.library.regeneration import Options, gather_specs, rebuild_request

    if backend == "auto" and (every or check):  # these never choose anew
        backend = None
    clashes = {"--tuning": tuning, "--untuned": untuned, "--target": target, "--all": every, "--check": check}
    if tune and (clash := next(filter(clashes.get, clashes), None)):
        raise InputError(f"--tune makes a record for one spec on this machine; leave out it or {clash}")
    options, sources = Options(backend, keyspace, tuning or not (untuned or tune), target), specs or []
    if every:
        if tuning:
            raise InputError("a tuning record is for one prime; leave out --tuning or --all")
        _each(gather_specs(sources, spec_from), output or Path("out"), options, check=check)
    elif len(sources) > 1:
        raise InputError("give one SPEC, in quotes if it has spaces, or several with --all")
    elif sources:
        spec = spec_from(sources[0])
        directory = output or _folder(Path("out"), spec, options)
        if check:
            _check(spec, directory, options)
        else:
            request = rebuild_request(spec, directory, options)
            if tune:
                outcome = tune_and_report(request)
                request = replace(request, record=outcome.record.to_json().encode(), record_path=outcome.path)
            _build(request, directory)
    elif check and output:
        _check(None, output, options)
    else:
        raise InputError(f"give a SPEC{', a library after -o' * check} or --all")


def _folder(parent: Path, spec: Spec, options: "Options") -> Path:
    return parent / (f"{spec.name}-{options.target}" if options.target else spec.name)


def _each(specs: list[Spec], parent: Path, options: "Options", *, check: bool) -> None:
    """One failure does not stop the others."""
    status = 0
    for spec in specs:
        try:
            (_check if check else _refresh)(spec, _folder(parent, spec, options), options)
        except VeluforgeError as error:
            say(f"error: {spec.name}: {error}")
            status = max(status, error.exit_status)
    raise typer.Exit(status)


def _check(spec: Spec | None, directory: Path, options: "Options") -> None:
    from veluforge.library.regeneration import check

    if reasons := check(spec, directory, options):
        raise CheckError("\n  ".join([f"{directory} is not up to date; build it again", *reasons]))
    print(f"{directory} is up to date.", flush=True)


def _refresh(spec: Spec, directory: Path, options: "Options") -> None:
    from veluforge.library.regeneration import reasons_to_build, rebuild_request

    request = rebuild_request(spec, directory, options)
    if reasons := reasons_to_build(request, directory):
        say(f"{spec.name}: {'; '.join(reasons)}")
        _build(request, directory)
    else:
        print(f"{directory} is up to date.", flush=True)


def _build(request: Request, directory: Path) -> None:
    from veluforge.library.build import build

    manifest = build(request, directory, lambda stage: say(f"{request.spec.name}: {stage}"))
    note_caution(manifest.family)
    note_fiat(request, manifest, directory)
    tuned = f"tuned by {request.record_path}" if request.record else "untuned"
    proved = ["its assembly"] * manifest.has_assembly + ["Fiat-Crypto's JSON"] * bool(manifest.fiat_json)
    proof = (
        f"{' and '.join(proved)} {'are proved,' if len(proved) > 1 else 'is proved'} and " if proved else ""
    )
    machine = f" for {manifest.target}" if manifest.target else ""
    self_test = f"was {why}" if (why := why_skipped(directory, "self-test")) else "passed"
    print(
        f"Built {manifest.name}{machine} in {directory}: {manifest.backend} back end, {tuned}; "
        f"{proof}its self-test {self_test}.",
        flush=True,
    )


COMMANDS = (build_command,)
