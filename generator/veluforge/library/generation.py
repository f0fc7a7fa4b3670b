"""From a request to its plan, sources and manifest, in memory."""

import warnings
from collections.abc import Callable
from dataclasses import replace

from veluforge.backends.dispatch import sources as dispatch
from veluforge.cpu import host_cpu
from veluforge.emit.tree import render_tree
from veluforge.errors import InputError
from veluforge.library import toolchain
from veluforge.library.install import digest
from veluforge.library.manifest import FILE_NAME, Manifest
from veluforge.library.report import REPORT_NAME
from veluforge.library.request import Request
from veluforge.parameters import derive
from veluforge.plan.planner import Plan, make_plan
from veluforge.plan.record import Record, parse_record

Progress = Callable[[str], None]


def plan_request(request: Request, *, warn: bool = True) -> Plan:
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
    for_a_member = request.backend == "dispatch" and record.backend in dispatch.BACKENDS
    mismatches = record.mismatches(*machine, record.backend if for_a_member else request.backend)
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
