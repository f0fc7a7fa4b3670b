"""One assembly routine under construction: its instructions, registers and stack frame."""

from collections.abc import Sequence

from veluforge.programs.assembly.outline import routine_text
from veluforge.programs.assembly.words import Words

_CALLER_SAVED = ("rax", "rcx", "rsi", "rdi", "r8", "r9", "r10", "r11")
_CALLEE_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")


class Limbs(Words):
    """Indexing gives an operand."""

    def __getitem__(self, index: int) -> str:
        offset = 8 * (self.start + index)
        return f"[{self.base}{offset:+d}]" if offset else f"[{self.base}]"

    def first(self, count: int) -> list[str]:
        return [self[i] for i in range(count)]

    def indexed_by(self, register: str) -> "Limbs":
        return Limbs(f"{self.base}+8*{register}", self.start)


class Routine:
    """Collects a System V routine. rdx belongs to mulx and is never in the pool."""

    def __init__(self, name: str, contract: str, *, busy: Sequence[str] = (), exported: bool = True) -> None:
        self.name = name
        self._contract = contract
        self._exported = exported
        self._free = {*_CALLER_SAVED, *_CALLEE_SAVED} - set(busy)
        self._saved: list[str] = []
        self._frame_words = 0
        self._calls = False
        self._labels = 0
        self._body: list[str] = []

    def emit(self, mnemonic: str, *operands: str | int) -> None:
        self._body.append(f"    {mnemonic:<6} {', '.join(map(str, operands))}")

    def comment(self, text: str) -> None:
        self._body.append(f"    /* {text} */")

    def label(self) -> str:
        """Places a fresh label here."""
        self._labels += 1
        name = f".L{self.name}_{self._labels}"
        self._body += ["    .p2align 4", f"{name}:"]
        return name

    @property
    def free_registers(self) -> int:
        return len(self._free)

    def take(self, *, across_calls: bool = False) -> str:
        """A free register, one that costs no push if there is any."""
        order = _CALLEE_SAVED if across_calls else _CALLER_SAVED + _CALLEE_SAVED
        register = next(candidate for candidate in order if candidate in self._free)
        self._free.remove(register)
        if register in _CALLEE_SAVED and register not in self._saved:
            self._saved.append(register)
        return register

    def take_if_cheap(self) -> str | None:
        """A free register that costs no further push, or None."""
        return self.take() if self._free & {*_CALLER_SAVED, *self._saved} else None

    def release(self, *registers: str) -> None:
        self._free.update(register for register in registers if register != "rdx")

    def hold(self, source: str, *, across_calls: bool = False) -> str:
        """A fresh register with a copy of `source`."""
        register = self.take(across_calls=across_calls)
        self.emit("mov", register, source)
        return register

    def reserve(self, words: int) -> Limbs:
        """Uninitialised words in the stack frame."""
        self._frame_words += words
        return Limbs("rsp", self._frame_words - words)

    def store(self, target: Limbs, registers: Sequence[str]) -> None:
        for i, register in enumerate(registers):
            self.emit("mov", target[i], register)

    def clear(self, register: str) -> None:
        """Zeroes `register`, CF and OF."""
        self.emit("xor", low_half(register), low_half(register))

    def call(self, name: str, *arguments: Limbs) -> None:
        """Calls with pointer arguments, none of which may be based on an argument register."""
        self._calls = True
        for register, argument in zip(("rdi", "rsi", "rdx"), arguments, strict=False):
            self.emit("lea", register, argument[0])
        self.emit("call", name)

    def text(self) -> str:
        padding = self._calls and (len(self._saved) + self._frame_words) % 2 == 0
        frame = 8 * (self._frame_words + padding)
        lines = [f"    push   {register}" for register in self._saved]
        lines += [f"    sub    rsp, {frame}"] if frame else []
        lines += self._body
        lines += [f"    add    rsp, {frame}"] if frame else []
        lines += [f"    pop    {register}" for register in reversed(self._saved)]
        return routine_text(self.name, self._contract, [*lines, "    ret"], exported=self._exported)


def low_half(register: str) -> str:
    return f"{register}d" if register[1].isdigit() else f"e{register[1:]}"


def is_memory(operand: str) -> bool:
    return operand.startswith("[")
