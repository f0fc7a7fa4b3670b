"""The branches and addresses of machine code as it runs, for AVX-512, which valgrind cannot run."""

import ctypes
import re
from pathlib import Path

import capstone
import pytest

from support.routines import compile_c

# A step of stepper.c.
_FIELDS = [*(f"r{i}" for i in range(8, 16)), "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp", "rip"]
_FIELDS += [f"k{i}" for i in range(8)]
_RIP = _FIELDS.index("rip")
_MOST_STEPS = 500_000


class Stepper:
    def __init__(self, folder):
        source = Path(__file__).with_name("stepper.c").read_text()
        library = compile_c(folder, {"stepper.c": source}, "stepper.so", flags=["-shared", "-fPIC"])
        self._run = ctypes.CDLL(str(library)).run_in_steps
        self._run.restype = ctypes.c_size_t
        self._records = (ctypes.c_uint64 * (len(_FIELDS) * _MOST_STEPS))()
        self._disassembler = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
        self._instructions = {}

    def trace(self, function):
        """Each instruction that runs, with the registers that make up its address and mask its access."""
        count = self._run(function, self._records, ctypes.c_size_t(_MOST_STEPS))
        if count == 0:
            pytest.skip("this system does not trap after each instruction")
        assert count <= _MOST_STEPS
        words, steps = memoryview(self._records).cast("B").cast("Q"), []
        for start in range(0, count * len(_FIELDS), len(_FIELDS)):
            text, fields = self._instruction(words[start + _RIP])
            steps.append((text, *(words[start + field] for field in fields)))
        return steps

    def _instruction(self, address):
        if address not in self._instructions:
            code = ctypes.string_at(address, 15)
            decoded = list(self._disassembler.disasm_lite(code, address, 1))
            assert decoded, f"Capstone cannot read {code.hex()}"
            _, _, mnemonic, operands = decoded[0]
            names = {"rsp"}
            if "[" in operands and mnemonic not in ("lea", "nop"):
                assert not re.search("gather|scatter|maskmov", mnemonic), "vector registers are not recorded"
                for place in re.findall(r"\[.*?\]|\{k\d\}", operands):
                    names.update(re.findall(r"\b[a-z]\w+", place))
            fields = sorted(map(_FIELDS.index, names))
            self._instructions[address] = f"{address:#x} {mnemonic} {operands}", fields
        return self._instructions[address]


def first_difference(trace, other):
    """The instruction at which two traces part, or None."""
    return next((step[0] for step, twin in zip(trace, other, strict=False) if step != twin), None)
