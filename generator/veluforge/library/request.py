"""What a build is asked for, settled enough to name its result without doing any of the work."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from veluforge.cpu import host_cpu
from veluforge.errors import InputError
from veluforge.library.targets import Target, parse_target
from veluforge.registry.backends import choose_backend
from veluforge.resources import records_directory
from veluforge.spec import Spec, read_spec

SpecSource = str | int | os.PathLike[str] | Spec

# The preprocessor flags of the diagnostic builds; see runtime/base/checks.h.
FLAVOURS = {"release": "", "checked": "-DVELUFORGE_CHECKED", "counted": "-DVELUFORGE_COUNTED"}

_LARGEST_RECORD_BYTES = 1 << 24


@dataclass(frozen=True)
class Request:
    spec: Spec
    backend: str
    keyspace: str | None = None
    record: bytes | None = None
    record_path: Path | None = None
    flavour: str = "release"
    target: Target | None = None


def make_request(
    source: SpecSource,
    backend: str = "auto",
    keyspace: str | None = None,
    tuning: str | os.PathLike[str] | bool = True,
    flavour: str = "release",
    target: str | None = None,
) -> Request:
    """`tuning` is a record's path, True for the one that the tuner keeps, if any, or False for none.

    `target` is the triple of another machine, to which this one's records do not apply.
    """
    for what, value, kinds, expected in (
        ("backend", backend, str, 'a name, such as "auto"'),
        ("keyspace", keyspace, str | None, "a name, or None for the first"),
        ("tuning", tuning, str | os.PathLike | bool, "a record's path, True or False"),
    ):
        if not isinstance(value, kinds):
            raise InputError(f"{what} must be {expected}, not {type(value).__name__}")
    spec = read_spec(source)
    machine = None if target is None else parse_target(target)
    chosen = choose_backend(backend, spec.p, machine.cpu if machine else None)
    if tuning is False or (tuning is True and (machine or not record_path(spec, chosen).exists())):
        return Request(spec, chosen, keyspace, flavour=flavour, target=machine)
    path = record_path(spec, chosen) if tuning is True else Path(tuning)
    return Request(spec, chosen, keyspace, _read_record(path), path, flavour, machine)


def record_path(spec: Spec, backend: str) -> Path:
    """Where the tuner keeps its record for this prime, back end and CPU."""
    digest = hashlib.sha256(f"{spec.p:x} {host_cpu().name}".encode()).hexdigest()[:16]
    return records_directory() / f"p{spec.p.bit_length()}-{backend}-{digest}.json"


def _read_record(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(_LARGEST_RECORD_BYTES)
    except OSError as error:
        raise InputError(f"cannot read the tuning record {path}: {error.strerror}") from None
