"""What each instruction does to registers, flags and memory.

Pointers and counters are known numbers; whatever depends on the inputs goes to the trace. A flag is None
where the processor leaves it undefined or this model does not follow it, and reading it then fails the proof.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

from veluforge.prover.control import CallStack
from veluforge.prover.memory import WORD, Content, Memory, Opaque, Pointer, as_number
from veluforge.prover.trace import Number, ProofError, Trace, Value
from veluforge.prover.x86.decode import REGISTERS, Address, Instruction, Operand, Register

RADIX = 1 << 64
FLAGS = ("CF", "OF", "ZF", "SF")
# Each condition is a flag and the value that it must have.
CONDITIONS = {
    "b": ("CF", 1),
    "ae": ("CF", 0),
    "o": ("OF", 1),
    "no": ("OF", 0),
    "e": ("ZF", 1),
    "ne": ("ZF", 0),
    "s": ("SF", 1),
    "ns": ("SF", 0),
}
_RSP = Register("rsp")


class Processor:
    def __init__(self, trace: Trace, memory: Memory) -> None:
        self.trace = trace
        self.memory = memory
        self.registers: dict[str, Content] = {name: Opaque(f"the caller's {name}") for name in REGISTERS}
        self.registers["rsp"] = Pointer(memory.stack)
        self.flags: dict[str, Number | None] = dict.fromkeys(FLAGS)
        self.calls = CallStack()
        self._next_address = 0

    def execute(self, instruction: Instruction) -> None:
        """Run any instruction but a jump, call or return."""
        action = ACTIONS.get((instruction.mnemonic, len(instruction.operands)))
        if action is None:
            raise ProofError("unknown instruction")
        self._next_address = instruction.end
        action(self, *instruction.operands)

    def flag(self, name: str) -> Number:
        value = self.flags[name]
        if value is None:
            raise ProofError(f"reads {name}, which is undefined here")
        return value

    def push(self, content: Content) -> None:
        top = Pointer(self.memory.stack, self.memory.stack_top - WORD)
        self._write(_RSP, top)
        self.memory.store(top, content)

    def pop(self) -> Content:
        top = Pointer(self.memory.stack, self.memory.stack_top)
        content = self.memory.load(top)
        self._write(_RSP, top + WORD)
        return content

    def _read(self, operand: Operand, bits: int = 64) -> Content:
        if isinstance(operand, int):
            return operand % (1 << bits)
        if isinstance(operand, Address):
            return self.memory.load(self._pointer(operand))
        content = self.registers[operand.name]
        if operand.bits == 64:
            return content
        if not isinstance(content, int):
            raise ProofError("only known numbers may be used as 32 bits")
        return content % (1 << 32)

    def _number(self, operand: Operand, bits: int = 64) -> Number:
        return as_number(self._read(operand, bits))

    def _write(self, operand: Operand, content: Content) -> None:
        if isinstance(operand, int):
            raise ProofError("unknown instruction")
        if isinstance(operand, Address):
            self.memory.store(self._pointer(operand), content)
            return
        if operand.bits == 32:
            if not isinstance(content, int):
                raise ProofError("only known numbers may be used as 32 bits")
            content %= 1 << 32
        if operand.name == "rsp":
            self.memory.move_stack_pointer(content)
        self.registers[operand.name] = content

    def _locate(self, address: Address) -> Pointer | int:
        if address.base == "rip":
            return self.memory.constant_at(self._next_address + address.displacement)
        base = self.registers[address.base]
        index = self.registers[address.index] if address.index else 0
        if isinstance(base, Value) or isinstance(index, Value):
            raise ProofError("an address depends on the data")
        if isinstance(index, Pointer) and address.scale == 1:
            base, index = index, base
        if not isinstance(base, Pointer | int) or not isinstance(index, int):
            raise ProofError("an address is not a known distance from an argument, the stack or the code")
        place = base + (index * address.scale + address.displacement)
        return place % RADIX if isinstance(place, int) else place

    def _pointer(self, address: Address) -> Pointer:
        place = self._locate(address)
        if isinstance(place, int):
            raise ProofError("uses a plain number as an address")
        return place

    def _set_flags(
        self, carry: Number | None, overflow: int | None, result: Content | None, bits: int
    ) -> None:
        zero, sign = (int(result == 0), result >> bits - 1) if isinstance(result, int) else (None, None)
        self.flags = {"CF": carry, "OF": overflow, "ZF": zero, "SF": sign}

    def _nothing(self) -> None:
        pass

    def _move(self, target: Operand, source: Operand) -> None:
        self._write(target, self._read(source))

    def _load_address(self, target: Operand, source: Operand) -> None:
        if not isinstance(source, Address):
            raise ProofError("unknown instruction")
        self._write(target, self._locate(source))

    def _push(self, source: Operand) -> None:
        self.push(self._read(source))

    def _pop(self, target: Operand) -> None:
        self._write(target, self.pop())

    def _set_carry(self, *, value: int) -> None:
        self.flags["CF"] = value

    def _sum(self, left: Content, right: Content, carry: Number, sign: int, bits: int) -> Content:
        """left + sign*(right + carry), with its flags."""
        if isinstance(left, Pointer) and isinstance(carry, int):
            if isinstance(right, int):
                self.flags = dict.fromkeys(FLAGS)
                return left + sign * (right + carry)
            if sign < 0 and isinstance(right, Pointer) and right.region is left.region:
                distance = (left.offset - right.offset - carry) % RADIX
                self._set_flags(None, None, distance, bits)
                return distance
        x, y = as_number(left), as_number(right)
        result, carry_out = self.trace.split(sign << bits, (1, x), (sign, y), (sign, carry))
        overflow = None
        if isinstance(x, int) and isinstance(y, int) and isinstance(carry, int):
            exact = _signed(x, bits) + sign * (_signed(y, bits) + carry)
            overflow = int(exact != _signed(exact % (1 << bits), bits))
        self._set_flags(carry_out, overflow, result, bits)
        return result

    def _add(self, target: Operand, source: Operand, *, sign: int, carries: bool, keep: bool = True) -> None:
        bits, carry = _bits(target), self.flag("CF") if carries else 0
        if sign < 0 and target == source:
            result = self._sum(0, 0, carry, sign, bits)
            self.flags["OF"] = 0
        else:
            result = self._sum(self._read(target), self._read(source, bits), carry, sign, bits)
            if target == source and isinstance(result, Value):
                # Doubling overflows if the sign changes.
                _, new_sign = self.trace.split(RADIX // 2, (1, result))
                self.flags["OF"] = self.trace.bitwise("xor", self.flag("CF"), new_sign)
        if keep:
            self._write(target, result)

    def _add_on_chain(self, target: Operand, source: Operand, *, flag: str) -> None:
        addends = (1, self._number(target)), (1, self._number(source)), (1, self.flag(flag))
        result, self.flags[flag] = self.trace.split(RADIX, *addends)
        self._write(target, result)

    def _count(self, target: Operand, *, sign: int) -> None:
        carry = self.flags["CF"]
        self._write(target, self._sum(self._read(target), 1, 0, sign, _bits(target)))
        self.flags["CF"] = carry

    def _negate(self, target: Operand) -> None:
        self._write(target, self._sum(0, self._read(target), 0, -1, _bits(target)))

    def _complement(self, target: Operand) -> None:
        self._write(target, self.trace.split(RADIX, (1, RADIX - 1), (-1, self._number(target)))[0])

    def _bitwise(self, target: Operand, source: Operand, *, kind: Literal["and", "xor"]) -> None:
        bits = _bits(target)
        if target == source:
            result = 0 if kind == "xor" else self._read(target)
        else:
            result = self.trace.bitwise(kind, self._number(target), self._number(source, bits))
        self._set_flags(0, 0, result, bits)
        self._write(target, result)

    def _test(self, left: Operand, right: Operand) -> None:
        bits = _bits(left)
        result: Content
        if left != right:
            result = self.trace.bitwise("and", self._number(left), self._number(right, bits))
        else:
            result = self._read(left) if bits == 64 or self._is_known(left) else Opaque("half a register")
        self._set_flags(0, 0, result, bits)
        if isinstance(result, Value):
            # A word is zero if taking one from it borrows.
            self.flags["ZF"] = self.trace.split(-RADIX, (1, result), (-1, 1))[1]

    def _is_known(self, operand: Operand) -> bool:
        return isinstance(operand, Register) and isinstance(self.registers[operand.name], int)

    def _multiply_wide(self, high: Operand, low: Operand, source: Operand) -> None:
        parts = self.trace.split(RADIX, (1, as_number(self.registers["rdx"]), self._number(source)))
        self._write(low, parts[0])
        self._write(high, parts[1])

    def _multiply_low(self, target: Operand, left: Operand, right: Operand | None = None) -> None:
        factors = self._number(left), self._number(target if right is None else right)
        self._write(target, self.trace.split(RADIX, (1, *factors))[0])
        self.flags = dict.fromkeys(FLAGS)

    def _shift(self, target: Operand, count: Operand, *, left: bool) -> None:
        self._shift_pair(target, 0, count, left=left)

    def _shift_pair(self, target: Operand, filler: Operand, count: Operand, *, left: bool) -> None:
        if not isinstance(count, int) or not 0 < count < 64 or _bits(target) != 64:
            raise ProofError("only shifts of 64 bits by a constant from 1 to 63 are known")
        upper, lower, cut = (target, filler, 64 - count) if left else (filler, target, count)
        _, kept = self.trace.split(1 << cut, (1, self._number(lower)))
        self._write(target, self.trace.split(RADIX, (1 << 64 - cut, self._number(upper)), (1, kept))[0])
        self.flags = dict.fromkeys(FLAGS)

    def _move_if(self, target: Operand, source: Operand, *, flag: str, wanted: int) -> None:
        bit = self.flag(flag)
        kept, moved = self._read(target), self._read(source)
        if_set, if_clear = (moved, kept) if wanted else (kept, moved)
        if isinstance(bit, int):
            self._write(target, if_set if bit else if_clear)
        elif isinstance(kept, Pointer) or isinstance(moved, Pointer):
            raise ProofError("an address depends on the data")
        else:
            self._write(target, self.trace.select(bit, as_number(if_set), as_number(if_clear)))


def _bits(operand: Operand) -> int:
    return operand.bits if isinstance(operand, Register) else 64


def _signed(word: int, bits: int) -> int:
    return word - (word >> bits - 1 << bits)


# By mnemonic and number of operands.
ACTIONS: dict[tuple[str, int], Callable[..., None]] = {
    ("nop", 0): Processor._nothing,
    ("endbr64", 0): Processor._nothing,
    ("mov", 2): Processor._move,
    ("movabs", 2): Processor._move,
    ("lea", 2): Processor._load_address,
    ("push", 1): Processor._push,
    ("pop", 1): Processor._pop,
    ("clc", 0): partial(Processor._set_carry, value=0),
    ("stc", 0): partial(Processor._set_carry, value=1),
    ("add", 2): partial(Processor._add, sign=1, carries=False),
    ("adc", 2): partial(Processor._add, sign=1, carries=True),
    ("sub", 2): partial(Processor._add, sign=-1, carries=False),
    ("sbb", 2): partial(Processor._add, sign=-1, carries=True),
    ("cmp", 2): partial(Processor._add, sign=-1, carries=False, keep=False),
    ("adcx", 2): partial(Processor._add_on_chain, flag="CF"),
    ("adox", 2): partial(Processor._add_on_chain, flag="OF"),
    ("inc", 1): partial(Processor._count, sign=1),
    ("dec", 1): partial(Processor._count, sign=-1),
    ("neg", 1): Processor._negate,
    ("not", 1): Processor._complement,
    ("and", 2): partial(Processor._bitwise, kind="and"),
    ("xor", 2): partial(Processor._bitwise, kind="xor"),
    ("test", 2): Processor._test,
    ("mulx", 3): Processor._multiply_wide,
    ("imul", 2): Processor._multiply_low,
    ("imul", 3): Processor._multiply_low,
    ("shl", 2): partial(Processor._shift, left=True),
    ("shr", 2): partial(Processor._shift, left=False),
    ("shld", 3): partial(Processor._shift_pair, left=True),
    ("shrd", 3): partial(Processor._shift_pair, left=False),
    **{
        (f"cmov{suffix}", 2): partial(Processor._move_if, flag=flag, wanted=wanted)
        for suffix, (flag, wanted) in CONDITIONS.items()
    },
}
