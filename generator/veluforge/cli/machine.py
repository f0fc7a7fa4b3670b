"""The commands that look after this machine's tools and cache."""

import os
import shutil
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from veluforge import process
from veluforge.cli.console import print_table
from veluforge.cpu import host_cpu
from veluforge.errors import ToolError
from veluforge.library import cache_clearing as upkeep
from veluforge.library import toolchain
from veluforge.registry.backends import backend_named, lack_here, listed_backends
from veluforge.resources import cache_directory, records_directory

_Row = tuple[str, str, str]


class CacheAction(StrEnum):
    LIST = "list"
    CLEAR = "clear"


def doctor_command() -> None:
    """Report the compiler, OpenMP, CPU features, Fiat-Crypto and cache, and how to mend each lack."""
    essentials = [*_compiler(), _program("make", "apt-get install make")]
    rows = [*essentials, *_cpu(), _fiat(), _program("valgrind", "apt-get install valgrind"), _cache()]
    print_table(("what", "state", "to mend it"), [*rows, ("tuning records", str(records_directory()), "")])
    if any(remedy for what, _, remedy in essentials if what != "OpenMP"):
        raise typer.Exit(ToolError.exit_status)


def cache_command(action: Annotated[CacheAction, typer.Argument()] = CacheAction.LIST) -> None:
    """List the cached libraries, or clear the cache. Tuning records are kept."""
    if action == CacheAction.CLEAR:
        print(f"Removed {upkeep.clear() / 1e6:.1f} MB from {cache_directory()}.")
        return
    rows = [
        (path.name, f"{size / 1e6:.1f}", "whole" if whole else "damaged")
        for path, size, whole in upkeep.entries()
    ]
    print_table((f"in {cache_directory()}", "MB", "state"), rows)


def _compiler() -> Iterator[_Row]:
    try:
        command, version = toolchain.compiler(), toolchain.compiler_version()
    except ToolError as error:
        yield "compiler", str(error).partition(";")[0], "apt-get install clang, or set CC"
        return
    yield "compiler", version, ""
    probe = [*command, "-fopenmp", "-include", "omp.h", "-shared", "-x", "c", "-", "-o", "/dev/null"]
    if process.run(probe, check=False).status:
        yield "OpenMP", "missing, so libraries have one thread", "apt-get install libomp-dev"
    else:
        yield "OpenMP", "found", ""


def _program(name: str, remedy: str) -> _Row:
    found = shutil.which(name)
    return (name, found, "") if found else (name, "missing", remedy)


def _cpu() -> Iterator[_Row]:
    cpu = host_cpu()
    yield "CPU", cpu.name, ""
    for backend in sorted(name for name in listed_backends() if backend_named(name).has_assembly):
        lack = lack_here(backend)
        yield f"{backend} back end", lack or "runs here", "use --backend auto" if lack else ""


def _fiat() -> _Row:
    from veluforge.fiat.synthesiser import find_synthesiser

    try:
        path = find_synthesiser()
    except ToolError as error:
        return "Fiat-Crypto", str(error).partition("\n")[0], "correct VELUFORGE_FIAT"
    if path:
        return "Fiat-Crypto", path, ""
    return "Fiat-Crypto", "missing, so only recorded primes get its code", "opam install coq-fiat-crypto"


def _cache() -> _Row:
    found = upkeep.entries()
    damaged = sum(not whole for _, _, whole in found)
    state = f"{cache_directory()}: {len(found)} libraries, {sum(size for _, size, _ in found) / 1e6:.0f} MB"
    if not _is_writable(cache_directory()):
        return "cache", f"{cache_directory()} cannot be written", "export VELUFORGE_CACHE=FOLDER"
    return (
        ("cache", f"{state}, {damaged} damaged", "veluforge cache clear") if damaged else ("cache", state, "")
    )


def _is_writable(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


COMMANDS = (doctor_command, cache_command)
