"""What each instruction does to registers, the carry flag and memory.

Pointers and counters are known numbers; whatever depends on the inputs goes to the trace. No modelled
instruction reads a flag other than C, so the others are not followed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from veluforge.prover.aarch64.decode import Instruction, signed
from veluforge.prover.control import CallStack
from veluforge.prover.memory import WORD, Content, Memory, Opaque, Pointer, ReturnAddress, as_number
from veluforge.prover.trace import Number, ProofError, Trace, Value

RADIX = 1 << 64
PLATFORM, FRAME, LINK = 18, 29, 30
# This number means the stack pointer in some fields, and zero in all others.
STACK = 31
CALLER = Opaque("the caller's return address")

_STACK_ALIGNMENT = 16


class Carry(NamedTuple):
    """C is `bit` after an addition (sign 1). After a subtraction (sign -1) it is 1 - `bit`, a borrow."""

    bit: Number
    sign: int


@dataclass(frozen=True, slots=True)
class Signed(Opaque):
    """A return address that is of use again only once authenticated with the same key and stack pointer."""

    content: Content
    key: int
    stack_top: int


class Processor:
    def __init__(self, trace: Trace, memory: Memory) -> None:
        self.trace = trace
        self.memory = memory
        self.registers: list[Content] = [Opaque(f"the caller's x{i}") for i in range(STACK)]
        self.registers.append(Pointer(memory.stack))
        self.carry: Carry | None = None
        self.calls = CallStack()
        self._products: dict[frozenset[Number], tuple[Number, Number]] = {}

    def execute(self, instruction: Instruction) -> None:
        """Run any instruction but a branch."""
        if instruction.target is None:
            ACTIONS[instruction.form](self, **instruction.fields)
        else:
            self._write(instruction.fields["d"], self.memory.constant_at(instruction.target))

    def read(self, register: int, *, stack: bool = False) -> Content:
        return self.registers[register] if register != STACK or stack else 0

    def _write(self, register: int, content: Content, *, stack: bool = False) -> None:
        if register in (PLATFORM, FRAME):
            raise ProofError(f"changes x{register}, which the platform may use at any time")
        if register == STACK:
            if not stack:
                return
            self.memory.move_stack_pointer(content)
            if self.memory.stack_top % _STACK_ALIGNMENT:
                raise ProofError("the stack pointer is not a multiple of 16")
        self.registers[register] = content

    def _number(self, register: int) -> Number:
        return as_number(self.read(register))

    def _carry(self) -> Carry:
        if self.carry is None:
            raise ProofError("reads C, which is undefined here")
        return self.carry

    def _sum(self, left: Content, right: Content, sign: int, carry: Carry | None, set_flags: int) -> Content:
        """left + sign*(right + what comes in), which is C for an addition and 1 - C for a subtraction."""
        if isinstance(left, Pointer) and isinstance(right, int) and carry is None:
            if set_flags:
                self.carry = None
            return left + sign * right
        terms = [(1, as_number(left)), (sign, as_number(right))]
        if carry is not None:
            terms += [(sign, carry.bit)] if carry.sign == sign else [(sign, 1), (-sign, carry.bit)]
        result, bit = self.trace.split(sign * RADIX, *terms)
        if set_flags:
            self.carry = Carry(bit, sign)
        return result

    def _add_immediate(self, o: int, s: int, h: int, i: int, n: int, d: int) -> None:
        result = self._sum(self.read(n, stack=True), i << 12 * h, 1 - 2 * o, None, s)
        self._write(d, result, stack=not s)

    def _add(self, o: int, s: int, m: int, n: int, d: int, *, carries: bool) -> None:
        carry = self._carry() if carries else None
        self._write(d, self._sum(self.read(n), self.read(m), 1 - 2 * o, carry, s))

    def _bitwise(self, m: int, n: int, d: int, *, kind: Literal["and", "xor"]) -> None:
        self._write(d, self.trace.bitwise(kind, self._number(n), self._number(m)))

    def _move(self, m: int, d: int) -> None:
        self._write(d, self.read(m))

    def _complement(self, m: int, d: int) -> None:
        self._write(d, self.trace.bitwise("xor", self._number(m), RADIX - 1))

    def _move_immediate(self, h: int, i: int, d: int) -> None:
        self._write(d, i << 16 * h)

    def _multiply(self, m: int, n: int, d: int, *, half: int) -> None:
        self._write(d, self._product(self._number(n), self._number(m))[half])

    def _product(self, left: Number, right: Number) -> tuple[Number, Number]:
        """mul and umulh of the same values are the halves of one product, and must share its equation."""
        key = frozenset((left, right))
        if key not in self._products:
            self._products[key] = self.trace.split(RADIX, (1, left, right))
        return self._products[key]

    def _extract(self, m: int, i: int, n: int, d: int) -> None:
        _, kept = self.trace.split(1 << i, (1, self._number(m)))
        self._write(d, self.trace.split(RADIX, (1 << 64 - i, self._number(n)), (1, kept))[0])

    def _select(self, m: int, c: int, n: int, d: int) -> None:
        bit, sign = self._carry()
        if_set, if_clear = self.read(n), self.read(m)
        if bool(c) != (sign < 0):
            if_set, if_clear = if_clear, if_set
        if isinstance(bit, int):
            self._write(d, if_set if bit else if_clear)
        elif isinstance(if_set, Pointer) or isinstance(if_clear, Pointer):
            raise ProofError("an address depends on the data")
        else:
            self._write(d, self.trace.select(bit, as_number(if_set), as_number(if_clear)))

    def _sign_or_authenticate(self, a: int, k: int) -> None:
        """What this accepts also works on processors that take both for a nop."""
        link, top = self.registers[LINK], self.memory.stack_top
        if a:
            if not isinstance(link, Signed) or (link.key, link.stack_top) != (k, top):
                raise ProofError("x30 was not signed with this key and stack pointer")
            self.registers[LINK] = link.content
        elif link is CALLER or isinstance(link, ReturnAddress):
            self.registers[LINK] = Signed("a signed address", link, k, top)
        else:
            raise ProofError("x30 is no return address")

    def _word(self, r: int, i: int, n: int, t: int) -> None:
        self._transfer(r, self._base(n) + WORD * i, [t])

    def _pair(self, r: int, i: int, u: int, n: int, t: int) -> None:
        self._transfer(r, self._base(n) + WORD * signed(i, 7), [t, u])

    def _indexed_word(self, r: int, i: int, b: int, n: int, t: int) -> None:
        self._transfer_and_move(r, n, signed(i, 9), b, [t])

    def _indexed_pair(self, b: int, r: int, i: int, u: int, n: int, t: int) -> None:
        self._transfer_and_move(r, n, WORD * signed(i, 7), b, [t, u])

    def _base(self, register: int) -> Pointer:
        base = self.read(register, stack=True)
        if isinstance(base, Value):
            raise ProofError("an address depends on the data")
        if not isinstance(base, Pointer):
            raise ProofError("an address is not a known distance from an argument, the stack or the code")
        return base

    def _transfer(self, load: int, place: Pointer, registers: list[int]) -> None:
        if load and len(set(registers)) < len(registers):
            raise ProofError("loading one register twice is unpredictable")
        for k, register in enumerate(registers):
            if load:
                self._write(register, self.memory.load(place + WORD * k))
            else:
                self.memory.store(place + WORD * k, self.read(register))

    def _transfer_and_move(self, load: int, base: int, step: int, before: int, registers: list[int]) -> None:
        if base != STACK and base in registers:
            raise ProofError("moving the base of its own transfer is unpredictable")
        place = self._base(base)
        if not before:
            self._transfer(load, place, registers)
        self._write(base, place + step, stack=True)
        if before:
            self._transfer(load, place + step, registers)

    def _nothing(self, **_: int) -> None:
        pass


# By the forms of decode.ENCODINGS that name no address. Each action takes the fields of its form.
ACTIONS: dict[str, Callable[..., None]] = {
    "add immediate": Processor._add_immediate,
    "add": partial(Processor._add, carries=False),
    "add with carry": partial(Processor._add, carries=True),
    "and": partial(Processor._bitwise, kind="and"),
    "eor": partial(Processor._bitwise, kind="xor"),
    "mov": Processor._move,
    "mvn": Processor._complement,
    "movz": Processor._move_immediate,
    "mul": partial(Processor._multiply, half=0),
    "umulh": partial(Processor._multiply, half=1),
    "extr": Processor._extract,
    "csel": Processor._select,
    "word": Processor._word,
    "word, indexed": Processor._indexed_word,
    "pair": Processor._pair,
    "pair, indexed": Processor._indexed_pair,
    "nop": Processor._nothing,
    "bti": Processor._nothing,
    "pac": Processor._sign_or_authenticate,
}
