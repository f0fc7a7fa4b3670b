"""Every check of one library's folder, as it is on disk."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from veluforge.cpu import host_cpu
from veluforge.errors import CheckError, VeluforgeError
from veluforge.library.cache import cached_library
from veluforge.library.manifest import Manifest, read_manifest
from veluforge.library.proof import prove_assembly
from veluforge.library.request import make_request
from veluforge.spec import Spec, read_spec
from veluforge.verify import constants, tables
from veluforge.verify.child import run_trials
from veluforge.verify.constants import Subject
from veluforge.verify.findings import Finding
from veluforge.verify.primality import check_primality
from veluforge.verify.symbols import Symbols, WrongError

Progress = Callable[[str], None]

_FIAT_KERNELS = ("kernel_mul", "kernel_sqr", "kernel_add", "kernel_sub")
_FIAT_SCOPE = "Fiat-Crypto's proof covers the JSON that its C is printed from, not that C or the machine code"


def verify_folder(
    directory: Path, progress: Progress = lambda _: None, thorough: bool = False
) -> list[Finding]:
    """The goals come from the folder's spec.toml, and what is judged from its shared library."""
    manifest, spec = read_manifest(directory), read_spec(directory / "spec.toml")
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
    return [primality, *data, *proofs, *trials]


def _check_data(subject: Subject) -> Iterator[Finding]:
    checks: dict[str, Callable[[Subject], str]] = {
        "field constants": constants.check_field,
        "divsteps constants": constants.check_divsteps,
        "transform constants": constants.check_transform,
        **{
            f"addition chain {name.lower()}": partial(tables.check_addition_chain, name=name)
            for name in tables.ADDITION_CHAINS
        },
        "isogeny steps": tables.check_steps,
    }
    if "TORSION_PRIMES" in subject.symbols:
        checks["differential chains"] = tables.check_torsion
    for name, check in checks.items():
        try:
            yield Finding(name, "proved", check(subject))
        except WrongError as error:
            yield Finding(name, "failed", str(error))
    if subject.p % 4 == 3 and "TORSION_PRIMES" not in subject.symbols:
        yield Finding("differential chains", "skipped", "the compiler left no table of the factors of p + 1")


def _try_calls(
    directory: Path, manifest: Manifest, spec: Spec, progress: Progress, thorough: bool
) -> list[Finding]:
    if manifest.has_assembly and (lack := host_cpu().lack_for_assembly()):
        return [Finding("calls of the library", "skipped", lack)]
    others = [backend for backend in ("portable", "asm", "fiat") if backend != manifest.backend]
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
    if manifest.backend == "fiat":
        findings = [
            replace(found, detail=f"{found.detail}; {_FIAT_SCOPE}")
            if found.subject in _FIAT_KERNELS
            else found
            for found in findings
        ]
    return findings + missing


def _as_peer(progress: Progress, backend: str, stage: str) -> None:
    progress(f"the {backend} back end, for comparison: {stage}")
