"""Following a routine through a library's code, on any processor."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

import capstone

from veluforge.prover.image import Image
from veluforge.prover.memory import Content, Memory, Pointer, ReturnAddress
from veluforge.prover.trace import ProofError, Trace

# Stands in for a call: takes the argument registers and applies the subroutine's effect to memory.
Summary = Callable[[Trace, Memory, Sequence[Content]], None]
# The subroutines that have a summary, by address. A call to any other is followed.
Summaries = Mapping[int, Summary]
InstructionT = TypeVar("InstructionT")


class BaseDecoder(ABC, Generic[InstructionT]):
    # Capstone's architecture and mode.
    CAPSTONE: ClassVar[tuple[int, int]]
    LONGEST: ClassVar[int]

    def __init__(self, image: Image) -> None:
        self.image = image
        self._capstone = capstone.Cs(*self.CAPSTONE)
        self._decoded: dict[int, InstructionT] = {}

    def at(self, address: int) -> InstructionT:
        if address not in self._decoded:
            self._decoded[address] = self._decode(self.image.code(address, self.LONGEST), address)
        return self._decoded[address]

    def walk(self, entry: int, advance: Callable[[int], int | None], most_steps: int) -> None:
        """`advance` runs the instruction at an address, and gives the next address, or None at the return."""
        address = entry
        for _ in range(most_steps):
            try:
                following = advance(address)
            except ProofError as error:
                raise ProofError(f"at {self._describe(address)}: {error}") from None
            if following is None:
                return
            address = following
        raise ProofError(f"does not return within {most_steps} instructions")

    @abstractmethod
    def _decode(self, code: bytes, address: int) -> InstructionT:
        """The instruction that `code` begins with, or ProofError."""

    def _describe(self, address: int) -> str:
        """The place for a message, with the instruction there if there is one."""
        place = f"{address:#x}"
        with contextlib.suppress(ProofError):
            routine = self.image.routine_at(address)
            place = f"{routine.name}+{address - routine.address:#x}"
            code = self.image.code(address, self.LONGEST)
            for _, _, mnemonic, operands in self._capstone.disasm_lite(code, address, 1):
                return f"{place} `{f'{mnemonic} {operands}'.strip()}`"
        return place


class CallStack:
    """The calls under way. A shadow stack faults on a return to any place but that after the latest."""

    def __init__(self) -> None:
        self._returns: list[int] = []

    def enter(self, following: int) -> ReturnAddress:
        self._returns.append(following)
        return ReturnAddress(following)

    def leave(self, address: int | None) -> int | None:
        """`address` is where a return goes, or None for the routine's own caller."""
        if address != (self._returns.pop() if self._returns else None):
            raise ProofError("does not return from the latest call")
        return address


# Runs the routine at an address to its return, within a number of steps, and checks the calling convention.
Runner = Callable[[int, Sequence[Pointer], Trace, Summaries, int], Memory]
