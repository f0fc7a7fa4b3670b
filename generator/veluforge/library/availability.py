"""Which back ends this machine can build for a prime, and which reduction each gives it."""

from contextlib import suppress
from typing import Any

from veluforge.errors import InputError, VeluforgeError
from veluforge.fiat.store import read_json
from veluforge.library.request import make_request
from veluforge.plan.record import parse_record
from veluforge.registry.backends import backend_named, choose_backend, listed_backends
from veluforge.spec import Spec


def describe_backends(spec: Spec) -> dict[str, Any]:
    """A JSON-ready account."""
    default = choose_backend("auto", spec.p)
    with suppress(InputError):
        default = make_request(spec).backend
    return {
        "default_backend": default,
        "backends": {name: _describe(name, spec) for name in listed_backends()},
    }


def faults_of_named_files(spec: Spec) -> list[str]:
    """Why a build would refuse the record or the JSON that the spec names."""
    faults = []
    if spec.tuning:
        try:
            parse_record(make_request(spec).record or b"")
        except InputError as error:
            faults.append(f"tuning: {error}")
    if spec.fiat:
        from veluforge.library.fiat_json import proved

        try:
            proved(read_json(spec.fiat), spec.p, spec.fiat)
        except VeluforgeError as error:
            faults.append(f"fiat: {error}")
    return faults


def _describe(name: str, spec: Spec) -> dict[str, Any]:
    backend, p = backend_named(name), spec.p
    try:
        choose_backend(name, p)
        reason = None if backend.needs_fiat and spec.fiat else backend.missing_tool(p)
    except InputError as error:
        reason = str(error).removeprefix(f"the {name} back end cannot be used: ")
    return {
        "available": reason is None,
        "reason": reason,
        "reduction": None if reason else backend.reduction(p),
    }
