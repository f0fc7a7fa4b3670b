"""Every check of one library's folder, as it is on disk."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from veluforge.cpu import host_cpu
from veluforge.errors import CheckError, ToolError, VeluforgeError
from veluforge.families.csidh import checks as action_tables
from veluforge.library.cache import cached_library
from veluforge.library.manifest import Manifest, read_manifest
from veluforge.library.proof import prove_assembly
from veluforge.library.request import make_request
from veluforge.library.toolchain import MODEL_BACKEND
from veluforge.spec import Spec, read_spec
from veluforge.verify import constants, tables
from veluforge.verify.child import run_trials
from veluforge.verify.constant_time import check_constant_time
from veluforge.verify.constants import Subject
from veluforge.verify.findings import Finding
from veluforge.verify.primality import check_primality
from veluforge.verify.symbols import Symbols, WrongError

Progress = Callable[[str], None]
Check = Callable[[Subject], str]

_FIAT_KERNELS = ("kernel_mul", "kernel_sqr", "kernel_add", "kernel_sub")
_FIAT_SCOPE = "Fiat-Crypto's proof covers its internal program, not its JSON, our C or the machine code"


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
    if manifest.backend == "ifma":
        return findings + _constant_time_of_model(manifest, spec, progress, thorough)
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
    manifest: Manifest, spec: Spec, progress: Progress, thorough: bool
) -> list[Finding]:
    """Valgrind cannot run AVX-512, so it gets the same schedules on the plain C model, generated afresh."""
    keyspace = manifest.key_space["name"] if manifest.key_space else None
    try:
        request = make_request(spec, MODEL_BACKEND, keyspace, tuning=False)
        model = cached_library(request, partial(_as_peer, progress, MODEL_BACKEND))
    except ToolError as error:
        return [Finding("constant time", "skipped", str(error).partition("\n")[0])]
    findings = check_constant_time(model, progress, thorough)
    return [replace(found, subject=f"{found.subject}, on the model") for found in findings]


def _lack(manifest: Manifest) -> str | None:
    """Why the library cannot run here."""
    if manifest.target:
        return f"it was built for {manifest.target}"
    if manifest.backend == "ifma":
        return host_cpu().lack_for_ifma()
    return host_cpu().lack_for_asm_backend() if manifest.has_assembly else None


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
    # For each: whether such a library has the table, its symbol, and its check.
    family, has_action = subject.manifest.family, subject.manifest.family in ("csidh", "csurf")
    deterministic = subject.manifest.is_deterministic
    fourth_root = partial(tables.check_addition_chain, name="FOURTH_ROOT")
    optional: dict[str, tuple[bool, str, Check]] = {
        "addition chain fourth_root": (family == "csurf", "CHAIN_FOURTH_ROOT", fourth_root),
        "differential chains": (subject.p % 4 == 3, "TORSION_PRIMES", tables.check_torsion),
        "key batches": (has_action, "KEY_BATCHES", action_tables.check_batches),
        "key slots": (deterministic, "KEY_SLOTS", action_tables.check_slots),
        "start point seed": (deterministic, "START_POINT_SEED", action_tables.check_start_point_seed),
        "action constants": (has_action, f"{subject.manifest.prefix}_degrees", action_tables.check_degrees),
        "lane constants": (
            subject.manifest.backend.startswith("ifma"),
            "MODULUS_DIGITS",
            constants.check_lanes,
        ),
    }
    checks |= {
        name: check for name, (has, symbol, check) in optional.items() if has and symbol in subject.symbols
    }
    for name, check in checks.items():
        try:
            yield Finding(name, "proved", check(subject))
        except WrongError as error:
            yield Finding(name, "failed", str(error))
    for name, (has, symbol, _) in optional.items():
        if has and name not in checks:
            yield Finding(
                name, "skipped", f"the compiler dropped {symbol} as unused, or folded it into the code"
            )


def _try_calls(
    directory: Path, manifest: Manifest, spec: Spec, progress: Progress, thorough: bool
) -> list[Finding]:
    if lack := _lack(manifest):
        return [Finding("calls of the library", "skipped", lack)]
    others = [backend for backend in ("portable", "asm", "ifma", "fiat") if backend != manifest.backend]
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
