"""Links x86-64 assembly for the prover's tests."""

import platform
import shutil
import subprocess

import pytest

from support.routines import PREFIX
from veluforge.backends.x86 import X86_64
from veluforge.cpu import host_cpu
from veluforge.emit.routines import supplied_routines
from veluforge.prover import prove_library

_LACK = X86_64.lack(host_cpu())
needs_cpu = pytest.mark.skipif(_LACK is not None, reason=str(_LACK))


def link(folder, assembly, flags=()):
    compiler = shutil.which("clang") or shutil.which("gcc")
    if compiler is None or platform.machine() != "x86_64":
        pytest.skip("there is no x86-64 assembler")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernels.S").write_text(assembly)
    command = [compiler, "-shared", *flags, "kernels.S", "-o", "kernels.so"]
    outcome = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr
    return folder / "kernels.so"


def sized(stem, body, kind="function"):
    """`body` as one of the assembly's own symbols, which are all that the prover reads."""
    name = f"{PREFIX}_{stem}"
    return f".type {name}, @{kind}\n{name}:\n{body}\n.size {name}, .-{name}\n"


def table(body, stem="part_table", section=".rodata"):
    return f".pushsection {section}\n{sized(stem, body, 'object')}.popsection\n"


def failures(library, p):
    """Why the prover rejects each kernel that it rejects, by its short name."""
    verdicts = prove_library(library, PREFIX, p)
    assert {f"{PREFIX}_kernel_{r.name}" for r in supplied_routines(())} <= {v.routine for v in verdicts}
    return {v.routine.removeprefix(f"{PREFIX}_kernel_"): v.detail for v in verdicts if not v.proved}
