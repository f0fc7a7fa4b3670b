"""Proving the assembly of a library's folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from veluforge.library.manifest import Manifest

# Public C functions about an isogeny's kernel, which the prover takes for field kernels by their names.
_NOT_ASSEMBLY = ("kernel_bytes", "kernel_free", "kernel_polynomial")

_Row = tuple[str, Literal["proved", "failed", "skipped"], str]


def prove_assembly(
    directory: Path, manifest: Manifest, p: int, progress: Callable[[str], None]
) -> list[_Row]:
    """Each routine's name without the prefix, its status and the reason. Empty if there is no assembly."""
    if not manifest.has_assembly:
        return []

    from veluforge.prover import prove_library

    def short(routine: str) -> str:
        return routine.removeprefix(f"{manifest.prefix}_")

    def announce(routine: str) -> None:
        # Smaller fields are done within seconds.
        if p.bit_length() > 1024:
            progress(f"proving {short(routine)}")

    progress("proving the assembly")
    rows: list[_Row] = [
        (short(verdict.routine), "proved" if verdict.proved else "failed", verdict.detail)
        for verdict in prove_library(directory / manifest.shared_library, manifest.prefix, p, announce)
        if short(verdict.routine) not in _NOT_ASSEMBLY
    ]
    if manifest.backend == "ifma" and not any(routine.startswith("lanes_") for routine, _, _ in rows):
        rows.append(
            ("vector kernels", "skipped", "not proved: the prover covers the scalar kernels only")
        )
    return rows
