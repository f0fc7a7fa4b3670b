"""Checking and rebuilding libraries that exist, with the choices that they were built with."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from veluforge.errors import InputError
from veluforge.fiat.store import recording
from veluforge.library import freshness
from veluforge.library.freshness import SPEC_NAME, own_record
from veluforge.library.manifest import FILE_NAME, Manifest, read_manifest
from veluforge.library.request import Request, make_request
from veluforge.spec import Spec, builtin_names, read_spec
from veluforge.spec.catalogue import builtin_named


@dataclass(frozen=True)
class Options:
    """The arguments of `make_request`. One left at its default follows the library that is there."""

    backend: str | None = None
    keyspace: str | None = None
    tuning: Path | bool = True
    target: str | None = None

    def request(self, spec: Spec) -> Request:
        return make_request(spec, self.backend or "auto", self.keyspace, self.tuning, target=self.target)


def gather_specs(sources: Sequence[str], read: Callable[[str], Spec] = read_spec) -> list[Spec]:
    """A folder stands for its .toml files, and no source at all for the built-in specs."""
    specs: dict[str, Spec] = {}
    for source in sources or builtin_names():
        members = [source]
        if os.path.isdir(source) and not builtin_named(source):
            members = sorted(str(path.absolute()) for path in Path(source).glob("*.toml"))
            if not members:
                raise InputError(f"the folder {source} has no .toml file")
        for spec in map(read, members):
            if specs.setdefault(spec.name.lower(), spec).to_toml() != spec.to_toml():
                raise InputError(f"two different specs are called {spec.name}; rename one")
    return list(specs.values())


def check(spec: Spec | None, directory: Path, options: Options) -> list[str]:
    """Why the folder is not what `spec`, or else its own spec, gives. It ignores what this machine keeps."""
    try:
        manifest = read_manifest(directory)
    except InputError as error:
        return [f"missing: {error}" if not os.path.lexists(directory / FILE_NAME) else f"edited: {error}"]
    if manifest.is_member:
        raise InputError(f"{directory} is a part of a dispatch library; check the folder above it")
    if edits := freshness.edits(directory, manifest):
        return edits
    # The folder's own spec does not say where its JSON came from.
    spec = spec or replace(
        own := read_spec(directory / SPEC_NAME), fiat=_own_fiat_json(own, directory, manifest)
    )
    options = _following(manifest, spec, options)
    if options.tuning is True and not spec.tuning:
        options = replace(options, tuning=own_record(directory, manifest) or False)
    if (options.backend, options.target) != (manifest.backend, manifest.target):
        request = options.request(spec)
    else:  # This machine need not be able to run the library's back end.
        request = replace(replace(options, backend="auto").request(spec), backend=manifest.backend)
    fiat_path = spec.fiat or recording(spec.p) or _own_fiat_json(spec, directory, manifest)
    return freshness.staleness(replace(request, fiat_path=fiat_path), manifest)


def rebuild_request(spec: Spec, directory: Path, options: Options) -> Request:
    """What the folder should be built from: the options, and for the rest what it was built from before."""
    if not os.path.lexists(directory / FILE_NAME):
        return options.request(spec)
    manifest = read_manifest(directory)
    options = _following(manifest, spec, options)
    request = options.request(spec)
    still_applies = (manifest.p, manifest.backend) == (hex(spec.p), request.backend)
    record = own_record(directory, manifest)
    if options.tuning is True and request.record is None and still_applies and record:
        request = replace(options, tuning=record).request(spec)
    return replace(
        request,
        fiat_path=spec.fiat
        or recording(spec.p)
        or _own_fiat_json(spec, directory, manifest)
        or request.fiat_path,
    )


def _own_fiat_json(spec: Spec, directory: Path, manifest: Manifest) -> Path | None:
    """The folder's, if it is for this prime and as it was written."""
    name = manifest.fiat_json
    is_whole = name and freshness.digest_of(directory / name) == manifest.sources[name]
    return directory / name if name and is_whole and manifest.p == hex(spec.p) else None


def reasons_to_build(request: Request, directory: Path) -> list[str]:
    """None if the folder is up to date."""
    if not os.path.lexists(directory / FILE_NAME):
        return ["not built yet"]
    manifest = read_manifest(directory)
    return (
        freshness.edits(directory, manifest)
        or freshness.unchecked_products(directory, manifest)
        or freshness.staleness(request, manifest)
    )


def _following(manifest: Manifest, spec: Spec, options: Options) -> Options:
    earlier = manifest.key_space and manifest.key_space["name"]
    kept = next((space.name for space in spec.key_spaces if space.name == earlier), None)
    return replace(
        options,
        backend=options.backend or manifest.backend,
        keyspace=options.keyspace or kept,
        target=options.target or manifest.target,
    )
