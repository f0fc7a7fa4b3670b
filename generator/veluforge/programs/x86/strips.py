"""Schoolbook parts of any size. A strip multiplies up to eight limbs by one word after another, in a loop."""

from collections.abc import Iterator
from contextlib import contextmanager

from veluforge.programs.x86.in_registers import double_and_add_squares
from veluforge.programs.x86.modulus import MONTGOMERY_FACTOR, ZERO, P
from veluforge.programs.x86.routine import Limbs, Routine

_WIDTH = 8


def mul(code: Routine, size: int) -> None:
    out, a, b = Limbs("rdi"), Limbs("rsi"), Limbs(code.hold("rdx"))
    for start, width in _blocks(size):
        strip = _Strip(code, width)
        strip.clear()
        strip.rows(a + start, b, size, out + start if start else None, out + start)
        strip.finish(out + start + size)


def sqr(code: Routine, size: int) -> None:
    out, a = Limbs("rdi"), Limbs("rsi")
    for start, width in _blocks(size):
        strip = _Strip(code, width)
        strip.clear()
        block, target = a + start, out + 2 * start
        for j in range(1, width):
            code.emit("mov", "rdx", block[j])
            strip.row(block, j, target[j] if start else None, target[j])
        target += width
        strip.rows(block, block + width, size - start - width, target if start else None, target)
        strip.finish(out + start + size)
    double_and_add_squares(code, out, a, size)


def redc(code: Routine, size: int) -> None:
    """Each strip finds its multipliers against the low limbs of p, then multiplies the rest of p by them."""
    factors, work = Limbs(code.hold("rdx")), code.reserve(2 * size)
    word = code.take()
    for i in range(size):
        code.emit("mov", word, Limbs("rsi")[i])
        code.emit("mov", work[i], word)
    code.release(word)
    code.emit("lea", "rsi", P[0])
    for start, width in _blocks(size):
        rest = work + start + width
        target = Limbs("rdi") if start + width == size else rest
        strip = _Strip(code, width)
        strip.load(work + start)
        strip.reducing_rows(factors + start)
        strip.rows(factors + start, Limbs("rsi") + width, size - width, rest, target)
        strip.finish(target + (size - width))


def _blocks(size: int) -> list[tuple[int, int]]:
    """(start, width) of the fewest strips that cover `size` limbs, as even as can be."""
    count = -(-size // _WIDTH)
    edges = [size * i // count for i in range(count + 1)]
    return [(edges[i], edges[i + 1] - edges[i]) for i in range(count)]


class _Strip:
    """A window of registers that slides up one limb with each row, so that every row is the same code."""

    def __init__(self, code: Routine, width: int) -> None:
        code.comment(f"a strip of {width} limbs")
        self._code = code
        self._low, self._leaving, self._index = code.take(), code.take(), code.take()
        self._window = [code.take() for _ in range(width)]

    def clear(self) -> None:
        for register in self._window:
            self._code.clear(register)

    def load(self, source: Limbs) -> None:
        for i, register in enumerate(self._window):
            self._code.emit("mov", register, source[i])

    def row(self, block: Limbs, width: int, addend: str | None, target: str | None) -> None:
        """window + rdx·block + addend: its lowest limb goes to `target`, the others are the new window."""
        emit, window = self._code.emit, self._window
        self._code.clear(self._low)
        emit("mov", self._leaving, window[0])
        if addend:
            emit("adox", self._leaving, addend)
        for j in range(width):
            emit("mulx", window[j], self._low, block[j])
            emit("adcx", window[j - 1] if j else self._leaving, self._low)
            emit("adox", window[j], window[j + 1] if j + 1 < width else ZERO)
        emit("adcx", window[width - 1], ZERO)
        if target:
            emit("mov", target, self._leaving)

    def rows(self, block: Limbs, words: Limbs, count: int, addend: Limbs | None, target: Limbs) -> None:
        if not count:
            return
        with self._loop(count):
            self._code.emit("mov", "rdx", self._at(words, count))
            self.row(block, len(self._window), addend and self._at(addend, count), self._at(target, count))

    def reducing_rows(self, factors: Limbs) -> None:
        width = len(self._window)
        with self._loop(width):
            self._code.emit("mov", "rdx", self._window[0])
            self._code.emit("imul", "rdx", MONTGOMERY_FACTOR)
            self._code.emit("mov", self._at(factors, width), "rdx")
            self.row(P, width, None, None)

    def finish(self, target: Limbs) -> None:
        self._code.store(target, self._window)
        self._code.release(self._low, self._leaving, self._index, *self._window)

    def _at(self, words: Limbs, count: int) -> str:
        return words.indexed_by(self._index)[count]

    @contextmanager
    def _loop(self, count: int) -> Iterator[None]:
        """Runs the body with the index going from -count up to -1."""
        self._code.emit("mov", self._index, -count)
        top = self._code.label()
        yield
        self._code.emit("add", self._index, 1)
        self._code.emit("jne", top)
