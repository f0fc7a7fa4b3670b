"""A copy of a library that counts the word multiplications that it executes."""

import ctypes
import re
import shutil
from pathlib import Path

from bench.profiling.assembly import KERNELS, WIDENING_PRODUCT
from veluforge.library import toolchain
from veluforge.measure.builds import opened
from veluforge.measure.harness import Workload

# A label, a jump or a return.
_BLOCK_END = re.compile(r"^([\w.]+:.*|[ \t]+(?:j[a-z]+|retq?)\b.*)$", re.MULTILINE)
# It changes no flag and no register, and leaves the stack alone.
_ADDITION = """\
    movq %rax, tally_spare(%rip)
    movq tally+{offset}(%rip), %rax
    leaq {count}(%rax), %rax
    movq %rax, tally+{offset}(%rip)
    movq tally_spare(%rip), %rax
"""
_STORAGE = """
    .att_syntax
    .bss
    .p2align 3
    .globl tally, tally_spare, word_products
    .hidden tally, tally_spare
word_products:
tally:
    .zero 16
tally_spare:
    .zero 8
"""


class Tally:
    """Workloads to be counted are made on its `ours`, for one thread."""

    def __init__(self, original: Path, folder: Path) -> None:
        """Builds the copy in `folder`, which must not exist."""
        shutil.copytree(original, folder, ignore=shutil.ignore_patterns("lib*.so", "lib*.a"))
        sources = [*folder.glob("src/*.c"), *folder.glob("runtime/*/*.c")]
        units = [path for path in sources if path.stem in toolchain.units(folder)]
        toolchain.make(folder, *(f"obj/{unit.stem}.o" for unit in units), variables={"CPPFLAGS": "-S"})
        for unit in units:
            (folder / f"obj/{unit.stem}.o").rename(folder / f"src/{unit.stem}.S")
            unit.unlink()
        for path in folder.glob("src/*.S"):
            in_kernels = path == folder / KERNELS
            path.write_text(_counting(path.read_text(), 0 if in_kernels else 8) + _STORAGE * in_kernels)
        toolchain.make(folder, "all", variables={})
        self.ours = opened(folder)
        self._counters = (ctypes.c_uint64 * 2).in_dll(self.ours.native.dll, "word_products")

    def count(self, workload: Workload, calls: int) -> tuple[float, float]:
        """The mean in the field routines, and in all other code."""
        self._counters[:] = [0, 0]
        for _ in range(calls):
            workload(1)
        return self._counters[0] / calls, self._counters[1] / calls


def _counting(text: str, offset: int) -> str:
    return "".join(_counting_block(block, offset) for block in _BLOCK_END.split(text))


def _counting_block(block: str, offset: int) -> str:
    """All of a straight run's multiplications are counted before its first."""
    products = list(WIDENING_PRODUCT.finditer(block))
    if not products:
        return block
    addition, start = _ADDITION.format(offset=offset, count=len(products)), products[0].start()
    if "%" not in products[0][0]:
        addition = f".att_syntax\n{addition}.intel_syntax noprefix\n"
    return block[:start] + addition + block[start:]
