"""What the vector routines share: operands, loops and the constants that they read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from veluforge.backends.assembly.outline import table_text
from veluforge.backends.x86.routine import Routine

LOW, HIGH = "vpmadd52luq", "vpmadd52huq"


@dataclass(frozen=True)
class Vectors:
    """Vectors in memory. With `broadcast` they are single words, each standing for eight copies."""

    base: str
    broadcast: bool = False

    @property
    def stride(self) -> int:
        return 8 if self.broadcast else 64

    def address(self, index: int) -> str:
        return f"[{self.base}{self.stride * index:+d}]" if index else f"[{self.base}]"

    def __getitem__(self, index: int) -> str:
        return f"qword ptr {self.address(index)}{{1to8}}" if self.broadcast else self.address(index)

    def at(self, register: str) -> "Vectors":
        return Vectors(register, self.broadcast)


class VectorRoutine(Routine):
    """A leaf routine on zmm registers. Of the others it changes only rax and r8 to r11."""

    def zero(self, register: str) -> None:
        self.emit("vpxorq", register, register, register)

    def load(self, register: str, source: Vectors, index: int) -> None:
        if source.broadcast:
            self.emit("vpbroadcastq", register, f"qword ptr {source.address(index)}")
        else:
            self.emit("vmovdqu64", register, source[index])

    def point(self, register: str, source: Vectors, index: int = 0) -> Vectors:
        self.emit("lea", register, source.address(index))
        return source.at(register)

    @contextmanager
    def repeat(self, times: int, steps: Mapping[str, int]) -> Iterator[None]:
        """Runs the body `times` times, adding `steps` to pointer registers after each."""
        self.emit("mov", "eax", times)
        start = self.label()
        yield
        for register, step in steps.items():
            self.emit("add" if step > 0 else "sub", register, abs(step))
        self.emit("dec", "eax")
        self.emit("jnz", start)

    def finish(self) -> "VectorRoutine":
        self.emit("vzeroupper")
        return self


class Constants:
    """Read-only tables, each on a cache line of its own."""

    def __init__(self) -> None:
        self._tables: dict[str, Sequence[int]] = {}

    def vectors(self, name: str, words: Sequence[int]) -> Vectors:
        self._tables[name] = words
        return Vectors(f"rip+.L{name}")

    def words(self, name: str, words: Sequence[int]) -> Vectors:
        return Vectors(self.vectors(name, words).base, broadcast=True)

    def text(self, symbol: str) -> str:
        lines = []
        for name, words in self._tables.items():
            lines += ["    .p2align 6", f".L{name}:"]
            lines += [
                "    .quad " + ", ".join(f"{word:#x}" for word in words[i : i + 4])
                for i in range(0, len(words), 4)
            ]
        return table_text(symbol, lines)


def zmm(number: int) -> str:
    return f"zmm{number}"
