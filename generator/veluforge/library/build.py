"""From a request to a compiled, proved and self-tested library in its folder."""

import hashlib
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from veluforge.cpu import host_cpu
from veluforge.errors import CheckError, InputError
from veluforge.library import toolchain
from veluforge.library.install import check_destination, digest, install
from veluforge.library.manifest import FILE_NAME, Manifest
from veluforge.library.proof import prove_assembly
from veluforge.library.report import REPORT_NAME, report_text
from veluforge.library.request import FLAVOURS, Request
from veluforge.library.targets import CrossTools, cross_tools
from veluforge.parameters import derive
from veluforge.plan.planner import Plan, make_plan
from veluforge.plan.record import Record, parse_record
from veluforge.resources import cache_directory
from veluforge.sources import dispatch
from veluforge.sources.tree import render_tree

Progress = Callable[[str], None]


def plan_request(request: Request, *, warn: bool = True) -> Plan:
    if request.backend == "dispatch":
        raise InputError(
            "a dispatch library has a plan for each of ifma, asm and portable; name one of those"
        )
    return make_plan(derive(request.spec), request.backend, request.keyspace, _record(request, warn))


def generate(
    request: Request, progress: Progress = lambda _: None, *, warn: bool = True
) -> tuple[dict[str, bytes], Manifest]:
    """The sources by their paths, and the manifest. `warn` compares the record with this machine."""
    progress("planning")
    if request.backend == "dispatch":
        return _generate_dispatch(request, progress, warn)
    plan, target = plan_request(request, warn=warn), request.target
    progress("generating sources")
    files = render_tree(plan, progress, *((target.architecture, target.usual_compiler) if target else ()))
    return files, _manifest(plan, files, target.triple if target else None)


def _generate_dispatch(request: Request, progress: Progress, warn: bool) -> tuple[dict[str, bytes], Manifest]:
    parameters, record = derive(request.spec), _record(request, warn)
    plans = {
        name: make_plan(
            parameters, name, request.keyspace, record if record and record.backend == name else None
        )
        for name in dispatch.BACKENDS
    }
    progress("generating sources")
    files, members = dispatch.render_dispatch(plans, progress)
    products = []
    for name, member_files in members.items():
        member = _manifest(dispatch.member_plan(plans[name]), member_files, None)
        files |= {
            f"{name}/{path}": text for path, text in {**member_files, FILE_NAME: member.to_bytes()}.items()
        }
        products += [f"{name}/{product}" for product in member.products]
    manifest = _manifest(plans[dispatch.BACKENDS[0]], files, None)
    return files, replace(manifest, backend="dispatch", products=manifest.products + products)


def build(request: Request, directory: Path, progress: Progress = lambda _: None) -> Manifest:
    """Nothing in `directory` changes until the new library has passed its checks."""
    target = request.target
    tools = cross_tools(target, request.backend) if target else CrossTools(toolchain.compiler(), [])
    files, manifest = generate(request, progress)
    try:
        check_destination(directory, manifest)
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".veluforge-", dir=directory) as name:
            staged = Path(name)
            for path, content in {**files, FILE_NAME: manifest.to_bytes()}.items():
                (staged / path).parent.mkdir(parents=True, exist_ok=True)
                (staged / path).write_bytes(content)
            _compile_and_check(staged, request, manifest, tools, progress)
            with _lock(directory):
                edited = install(staged, directory, manifest)
    except OSError as error:
        raise InputError(f"cannot write the library to {directory}: {error.strerror}") from None
    for kept in edited:
        warnings.warn(f"a generated file had been edited; that version is now {kept}", stacklevel=2)
    return manifest


def _compile_and_check(
    staged: Path, request: Request, manifest: Manifest, tools: CrossTools, progress: Progress
) -> None:
    variables = {"CPPFLAGS": FLAVOURS[request.flavour], **tools.make_variables}
    progress("compiling")
    toolchain.make(staged, "all", "obj/selftest", variables=variables)
    proofs = (
        prove_assembly(staged, manifest, request.spec.p, progress) if request.flavour == "release" else []
    )
    if failures := [f"{routine}: {why}" for routine, status, why in proofs if status == "failed"]:
        raise CheckError("\n".join(["the new library failed its proof and was discarded:", *failures]))
    if tools.runner is None:
        self_test = ("self-test", "skipped", f"not run: {tools.obstacle}")
    else:
        progress("running the self-test")
        outcome = toolchain.make(staged, "check", variables=variables, check=False)
        if outcome.status:
            raise CheckError(
                f"the new library failed its self-test and was discarded:\n{outcome.last_lines()}"
            )
        how = f", under {Path(tools.runner[0]).name}" if tools.runner else ""
        self_test = ("self-test", "tested", f"known answers for the fields and isogenies{how}")
    (staged / REPORT_NAME).write_text(report_text(staged, manifest, "build", [*proofs, self_test]))


def _lock(directory: Path) -> FileLock:
    locks = cache_directory() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    return FileLock(locks / hashlib.sha256(bytes(directory.resolve())).hexdigest()[:32])


def _record(request: Request, warn: bool) -> Record | None:
    if request.record is None:
        return None
    where = f"the tuning record {request.record_path}"
    try:
        record = parse_record(request.record)
    except InputError as error:
        raise InputError(f"{where} cannot be used: {error}; delete it or tune again") from None
    if not warn:
        return record
    # Nothing is known of the processor that a cross-compiled library will meet.
    machine = (
        (record.cpu, record.compiler) if request.target else (host_cpu().name, toolchain.compiler_version())
    )
    mismatches = record.mismatches(
        *machine, record.backend if request.backend == "dispatch" else request.backend
    )
    if record.p != request.spec.p:
        mismatches.insert(0, "it is for another prime")
    if mismatches:
        warnings.warn(
            f"{where} does not match: {'; '.join(mismatches)}. Tune again for the best speed", stacklevel=2
        )
    return record


def _manifest(plan: Plan, files: dict[str, bytes], target: str | None) -> Manifest:
    parameters, space = plan.parameters, plan.key_space
    described = ("name", "rule", "bounds", "negative_bounds", "batch_sizes", "batch_bounds", "bits")
    return Manifest(
        name=parameters.name,
        prefix=parameters.prefix,
        p=hex(parameters.p),
        family=parameters.family,
        backend=plan.backend,
        degrees=list(parameters.degrees),
        nonresidue=parameters.nonresidue,
        start_a=None if parameters.start_a is None else hex(parameters.start_a),
        key_space={key: getattr(space, key) for key in described} if space else None,
        sources={path: digest(content) for path, content in files.items()},
        products=[f"lib{parameters.prefix}.a", f"lib{parameters.prefix}.so", REPORT_NAME],
        target=target,
    )
