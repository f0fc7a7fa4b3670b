"""The README of a library's folder."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from veluforge.emit.jinja import render
from veluforge.emit.runtime_files import LAYERS
from veluforge.fiat.store import JSON_NAME
from veluforge.parameters import Parameters


def readme(
    parameters: Parameters,
    backend: str,
    paths: Collection[str],
    units: Sequence[PurePosixPath] = (),
    members: Sequence[str] = (),
) -> str:
    """`paths` are the folder's sources, and `members` its subfolders that are whole libraries."""
    present = {path.split("/")[1] for path in paths if path.startswith("runtime/")}
    return render(
        "core/README.md.j2",
        parameters=parameters,
        backend=backend,
        fiat_json=next((path for path in paths if path.endswith(JSON_NAME)), None),
        units=units,
        members=members,
        routines=[path for path in sorted(paths) if path.startswith("src/") and "kernels." in path],
        folders={name: holds for layer in LAYERS for name, holds in layer.items() if name in present},
    )
