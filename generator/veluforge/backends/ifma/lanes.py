"""Eight products at once, one in each lane.

The 2m columns of a product are summed in registers, a block of them at a time. Row j is digit j of one factor
times all of the other. The rows that cross a block from side to side are alike, and become a loop.
"""

from veluforge.backends.ifma.code import HIGH, LOW, Constants, VectorRoutine, Vectors, zmm
from veluforge.backends.ifma.radix import DIGIT_BITS, D, Radix52, digits_of

_MOST_COLUMNS = 26
_BLOCK_COLUMNS = 14
_SHORTEST_LOOP = 4
_MULTIPLIER, _DIGIT, _QUOTIENT, _CARRY, _SPARE, _MASK = map(zmm, range(_MOST_COLUMNS, 32))
_FIRST, _SECOND, _THIRD, _FOURTH = map(Vectors, ("rdi", "rsi", "rdx", "rcx"))


def routines(name: str, radix: Radix52, constants: Constants) -> list[VectorRoutine]:
    return [
        _mul(f"{name}_mul", radix, constants),
        _sqr(f"{name}_sqr", radix, constants),
        _acc_product(f"{name}_acc_mul", radix, accumulate=False),
        _acc_product(f"{name}_acc_muladd", radix, accumulate=True),
        _acc_reduce(f"{name}_acc_reduce", radix, constants),
    ]


class _Block:
    """Consecutive columns, in registers."""

    def __init__(self, code: VectorRoutine, digits: int, columns: range, start: Vectors | None) -> None:
        self.code, self.digits, self.columns = code, digits, columns
        code.comment(f"columns {columns[0]} to {columns[-1]}")
        for column in columns:
            if start:
                code.load(self[column], start, column)
            else:
                code.zero(self[column])

    def __getitem__(self, column: int) -> str:
        return zmm(column - self.columns.start)

    def reach(self, row: int, least: int = 0) -> range:
        """The digits from `least` on whose products in `row` touch this block."""
        return range(max(least, self.columns.start - 1 - row), min(self.digits, self.columns.stop - row))

    def row(self, multiplier: str, factor: Vectors, row: int, indices: range) -> None:
        for i in indices:
            halves = [(op, c) for op, c in ((LOW, row + i), (HIGH, row + i + 1)) if c in self.columns]
            operand = factor[i]
            if len(halves) == 2:
                self.code.load(_DIGIT, factor, i)
                operand = _DIGIT
            for operation, column in halves:
                self.code.emit(operation, self[column], multiplier, operand)

    def rows(
        self, multipliers: Vectors, factor: Vectors, rows: range, *, above_diagonal: bool = False
    ) -> None:
        reaches = {j: self.reach(j, j + 1 if above_diagonal else 0) for j in rows}
        alike = [j for j in rows if len(reaches[j]) > len(self.columns)]
        looped = alike if len(alike) >= _SHORTEST_LOOP else []
        for j in rows:
            if reaches[j] and j not in looped:
                self.code.load(_MULTIPLIER, multipliers, j)
                self.row(_MULTIPLIER, factor, j, reaches[j])
            elif [j] == looped[:1]:
                first = reaches[j].start
                rising, falling = self.code.point("r8", multipliers, j), self.code.point("r9", factor, first)
                with self.code.repeat(len(looped), {"r8": rising.stride, "r9": -falling.stride}):
                    self.code.load(_MULTIPLIER, rising, 0)
                    self.row(_MULTIPLIER, falling, j + first, range(len(reaches[j])))


def _spans(digits: int) -> list[range]:
    total = 2 * digits
    count = 1 if total <= _MOST_COLUMNS else -(-total // _BLOCK_COLUMNS)
    return [range(total * k // count, total * (k + 1) // count) for k in range(count)]


class _Reduction:
    """Montgomery's reduction into the first argument, block by block.

    A digit of the result is stored once no block needs that digit of a factor, so the two may coincide.
    """

    def __init__(self, code: VectorRoutine, radix: Radix52, constants: Constants, work: Vectors) -> None:
        self._code, self._work, self._digits = code, work, radix.digits
        self._modulus = code.point("r10", constants.words("modulus", digits_of(radix.p, radix.digits)))
        self._factor = constants.words("montgomery_factor", [radix.montgomery_factor])
        code.load(_MASK, constants.words("digit_mask", [D - 1]), 0)

    def enter(self, block: _Block) -> None:
        """Adds what earlier blocks owe to this one."""
        first = block.columns.start
        block.rows(self._work, self._modulus, range(min(first, self._digits)))
        if first:
            self._code.emit("vpaddq", block[first], block[first], _CARRY)

    def settle(self, block: _Block, column: int) -> None:
        """Cancels a finished low column, or stores a high one, and passes on its carry."""
        code, own = self._code, block[column]
        if column == 2 * self._digits - 1:
            code.emit("vmovdqu64", _FIRST[self._digits - 1], own)
            return
        if column < self._digits:
            self._cancel(block, column)
        code.emit("vpsrlq", _CARRY, own, DIGIT_BITS)
        if column + 1 in block.columns:
            code.emit("vpaddq", block[column + 1], block[column + 1], _CARRY)
        if column >= self._digits:
            code.emit("vpandq", own, own, _MASK)
            code.emit("vmovdqu64", _FIRST[column - self._digits], own)

    def _cancel(self, block: _Block, column: int) -> None:
        code = self._code
        code.zero(_QUOTIENT)
        code.emit(LOW, _QUOTIENT, block[column], self._factor[0])
        code.emit(LOW, block[column], _QUOTIENT, self._modulus[0])
        if column + 1 in block.columns:
            # The next quotient waits for this half, so it does not queue behind the other in one register.
            code.zero(_SPARE)
            code.emit(HIGH, _SPARE, _QUOTIENT, self._modulus[0])
            block.row(_QUOTIENT, self._modulus, column, block.reach(column, 1))
            code.emit("vpaddq", block[column + 1], block[column + 1], _SPARE)
        if column + self._digits >= block.columns.stop:
            code.emit("vmovdqu64", self._work[column], _QUOTIENT)

    def whole(self, block: _Block) -> None:
        self.enter(block)
        for column in block.columns:
            self.settle(block, column)


def _mul(name: str, radix: Radix52, constants: Constants) -> VectorRoutine:
    code, m = VectorRoutine(name, "(r, a, b, work): r*Q = a*b + q*p in each lane"), radix.digits
    reduction = _Reduction(code, radix, constants, _FOURTH)
    for span in _spans(m):
        block = _Block(code, m, span, None)
        block.rows(_THIRD, _SECOND, range(min(span.start + 1, m)))
        reduction.enter(block)
        for column in span:
            # The product stays a row ahead, and fills the time that each quotient takes.
            block.rows(_THIRD, _SECOND, range(column + 1, min(column + 2, m)))
            reduction.settle(block, column)
    return code.finish()


def _sqr(name: str, radix: Radix52, constants: Constants) -> VectorRoutine:
    code, m = VectorRoutine(name, "(r, a, work): r*Q = a*a + q*p in each lane"), radix.digits
    reduction = _Reduction(code, radix, constants, _THIRD)
    for span in _spans(m):
        block = _Block(code, m, span, None)
        block.rows(_SECOND, _SECOND, range(m), above_diagonal=True)
        for column in span:
            code.emit("vpaddq", block[column], block[column], block[column])
            if column % 2 == 0 or column == span.start:
                code.load(_DIGIT, _SECOND, column // 2)
            code.emit(HIGH if column % 2 else LOW, block[column], _DIGIT, _DIGIT)
        reduction.whole(block)
    return code.finish()


def _acc_product(name: str, radix: Radix52, *, accumulate: bool) -> VectorRoutine:
    code = VectorRoutine(name, f"(t, a, b): t {'+=' if accumulate else '='} a*b in each lane")
    for span in _spans(radix.digits):
        block = _Block(code, radix.digits, span, _FIRST if accumulate else None)
        block.rows(_THIRD, _SECOND, range(radix.digits))
        for column in span:
            code.emit("vmovdqu64", _FIRST[column], block[column])
    return code.finish()


def _acc_reduce(name: str, radix: Radix52, constants: Constants) -> VectorRoutine:
    code = VectorRoutine(name, "(r, t, work): r*Q = t + q*p in each lane")
    reduction = _Reduction(code, radix, constants, _THIRD)
    for span in _spans(radix.digits):
        reduction.whole(_Block(code, radix.digits, span, _SECOND))
    return code.finish()
