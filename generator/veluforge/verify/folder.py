"""Every check of one library's folder, as it is on disk."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from veluforge.cpu import host_cpu
from veluforge.errors import CheckError, ToolError, VeluforgeError
from veluforge.library.cache import cached_library
from veluforge.library.manifest import Manifest, read_manifest
from veluforge.library.proof import prove_assembly
from veluforge.library.request import make_request
from veluforge.registry.backends import backend_named, lack_here, listed_backends
from veluforge.registry.families import family_named
from veluforge.spec import Spec, read_spec
from veluforge.verify import constants, tables
from veluforge.verify.child import run_trials
from veluforge.verify.constant_time import check_constant_time
from veluforge.verify.constants import Subject, TableCheck
from veluforge.verify.findings import Finding
from veluforge.verify.primality import check_primality
from veluforge.verify.symbols import Symbols, WrongError

Progress = Callable[[str], None]
Check = Callable[[Subject], str]


def verify_folder(
    directory: Path, progress: Progress = lambda _: None, thorough: bool = False
) -> list[Finding]:
    """The goals come from the folder's spec.toml, and what is judged from its shared library."""
    manifest, spec = read_manifest(directory), read_spec(directory / "spec.toml")
    if manifest.members:
        return _verify_members(directory, manifest, spec.p, progress, thorough)
    subject = Subject(Symbols(directory / manifest.shared_library), manifest, spec.p)
    progress("proving that p is prime")
    primality = check_primality(spec.p, spec.factors)
    if primality.status == "failed":
        return [primality]
    proofs = [Finding(*row) for row in prove_assembly(directory, manifest, spec.p, progress)]
    progress("checking constants and tables")
    data = list(_check_data(subject))
    trials = _try_calls(directory, manifest, spec, progress, thorough)
    # A proof says all that a passed test would.
    judged = {finding.subject for finding in proofs}
    trials = [trial for trial in trials if trial.subject not in judged or trial.status == "failed"]
    findings = [primality, *data, *proofs, *trials]
    if any(finding.status == "failed" for finding in findings):
        return [*findings, Finding("constant time", "skipped", "the library is wrong")]
    if model := backend_named(manifest.backend).model:
        return findings + _constant_time_of_model(model, manifest, spec, progress, thorough)
    if lack := _lack(manifest):
        return [*findings, Finding("constant time", "skipped", lack)]
    return findings + check_constant_time(directory, progress, thorough)


def _verify_members(
    directory: Path, manifest: Manifest, p: int, progress: Progress, thorough: bool
) -> list[Finding]:
    """The joint library's own assembly is proved. For the rest, `make` links it from its members' objects."""
    findings = [Finding(*row) for row in prove_assembly(directory, manifest, p, progress)]
    for member in manifest.members:
        own = verify_folder(directory / member, progress, thorough)
        findings += [replace(found, subject=f"{member}: {found.subject}") for found in own]
    return findings


def _constant_time_of_model(
    backend: str, manifest: Manifest, spec: Spec, progress: Progress, thorough: bool
) -> list[Finding]:
    """Valgrind cannot run AVX-512, so it gets the same schedules on the plain C model, generated afresh."""
    keyspace = manifest.key_space["name"] if manifest.key_space else None
    try:
        request = make_request(spec, backend, keyspace, tuning=False)
        model = cached_library(request, partial(_as_peer, progress, backend))
    except ToolError as error:
        return [Finding("constant time", "skipped", str(error).partition("\n")[0])]
    findings = check_constant_time(model, progress, thorough)
    return [replace(found, subject=f"{found.subject}, on the model") for found in findings]


def _lack(manifest: Manifest) -> str | None:
    """Why the library cannot run here."""
    if manifest.target:
        return f"it was built for {manifest.target}"
    return lack_here(manifest.backend)


def _check_data(subject: Subject) -> Iterator[Finding]:
    checks: dict[str, Check] = {
        "field constants": constants.check_field,
        "divsteps constants": constants.check_divsteps,
        "transform constants": constants.check_transform,
        **{
            f"addition chain {name.lower()}": partial(tables.check_addition_chain, name=name)
            for name in tables.ADDITION_CHAINS
        },
        "isogeny steps": tables.check_steps,
    }
    manifest = subject.manifest
    optional = [TableCheck("differential chains", "TORSION_PRIMES", tables.check_torsion)] * (
        subject.p % 4 == 3
    )
    optional += family_named(manifest.family).table_checks(manifest)
    optional += backend_named(manifest.backend).table_checks()
    checks |= {name: check for name, symbol, check in optional if symbol in subject.symbols}
    for name, check in checks.items():
        try:
            yield Finding(name, "proved", check(subject))
        except WrongError as error:
            yield Finding(name, "failed", str(error))
    for name, symbol, _ in optional:
        if name not in checks:
            yield Finding(
                name, "skipped", f"the compiler dropped {symbol} as unused, or folded it into the code"
            )


def _try_calls(
    directory: Path, manifest: Manifest, spec: Spec, progress: Progress, thorough: bool
) -> list[Finding]:
    if lack := _lack(manifest):
        return [Finding("calls of the library", "skipped", lack)]
    # The plainest of those that `auto` takes comes first.
    whole = [backend for backend in map(backend_named, reversed(listed_backends())) if not backend.members]
    whole.sort(key=lambda backend: not backend.is_automatic(host_cpu()))
    others = [backend.name for backend in whole if backend.name != manifest.backend]
    peers, missing = [], []
    for backend in others if thorough else others[:1]:
        try:
            request = make_request(spec, backend, tuning=False)
            peers.append(cached_library(request, partial(_as_peer, progress, backend)))
        except VeluforgeError as error:
            status: Literal["failed", "skipped"] = "failed" if isinstance(error, CheckError) else "skipped"
            missing.append(Finding(f"agreement with {backend}", status, str(error).partition("\n")[0]))
    progress("calling the library on edge operands")
    findings = run_trials(directory, spec.p, peers, thorough)
    remarks = (backend_named(manifest.backend).remark_on(found.subject) for found in findings)
    return [
        replace(found, detail=f"{found.detail}; {remark}") if remark else found
        for found, remark in zip(findings, remarks, strict=True)
    ] + missing


def _as_peer(progress: Progress, backend: str, stage: str) -> None:
    progress(f"the {backend} back end, for comparison: {stage}")
