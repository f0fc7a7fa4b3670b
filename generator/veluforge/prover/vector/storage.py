"""The memory of a vector routine. Only vector instructions reach its data, so no flag or address can."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from veluforge.prover.image import Image
from veluforge.prover.memory import WORD, Content, Memory, Pointer, Region, Table
from veluforge.prover.trace import ProofError
from veluforge.prover.vector.circuit import Circuit, Word

LANES = 8
Vector = tuple[Word, ...]


@dataclass(eq=False)
class Buffer(Region):
    """An argument of `length` words. Arguments that are one object share `written`, but not `given`."""

    length: int = 0
    given: Sequence[Word] = ()
    written: dict[int, Word] = field(default_factory=dict)

    def word(self, index: int) -> Word:
        if index in self.written:
            return self.written[index]
        if not self.given:
            raise ProofError(f"reads a word of {self.name} that has not been written")
        return self.given[index]


class VectorMemory(Memory):
    """With `one_lane`, one word stands for a whole vector, and whatever tells lanes apart is refused."""

    def __init__(self, image: Image, red_zone: int, circuit: Circuit, *, one_lane: bool) -> None:
        super().__init__(image, red_zone)
        self.width = 1 if one_lane else LANES
        self._circuit = circuit
        self._words: dict[tuple[Table, int], Word] = {}

    def load(self, pointer: Pointer) -> Content:
        _refuse_buffer(pointer)
        return super().load(pointer)

    def store(self, pointer: Pointer, content: Content) -> None:
        _refuse_buffer(pointer)
        super().store(pointer, content)

    def require_all_lanes(self) -> None:
        if self.width != LANES:
            raise ProofError("the lanes must stay apart, and all be treated alike")

    def load_broadcast(self, pointer: Pointer) -> Vector:
        if isinstance(pointer.region, Table):
            return (self._constant(pointer.region, pointer.offset),) * self.width
        self.require_all_lanes()
        buffer, index = self._reach(pointer, 1, "reads")
        return (buffer.word(index),) * LANES

    def load_vector(self, pointer: Pointer) -> Vector:
        if isinstance(pointer.region, Table):
            words = tuple(
                self._constant(pointer.region, pointer.offset + WORD * lane) for lane in range(LANES)
            )
            if len(set(words)) > 1:
                self.require_all_lanes()
            return words[: self.width]
        buffer, index = self._reach(pointer, self.width, "reads")
        return tuple(map(buffer.word, range(index, index + self.width)))

    def store_vector(self, pointer: Pointer, vector: Vector) -> None:
        if not pointer.region.writable:
            raise ProofError(f"writes to {pointer.region.name}, which is read-only")
        buffer, index = self._reach(pointer, self.width, "writes")
        buffer.written.update(enumerate(vector, index))

    def _constant(self, table: Table, offset: int) -> Word:
        if (table, offset) not in self._words:
            self._words[table, offset] = self._circuit.constant(table.word(offset))
        return self._words[table, offset]

    def _reach(self, pointer: Pointer, count: int, verb: str) -> tuple[Buffer, int]:
        buffer = pointer.region
        if not isinstance(buffer, Buffer):
            raise ProofError(f"{verb} a vector in {buffer.name}")
        stride = WORD * LANES // self.width
        if not 0 <= pointer.offset <= stride * (buffer.length - count):
            raise ProofError(f"{verb} outside {buffer.name}, at byte {pointer.offset}")
        if pointer.offset % WORD:
            raise ProofError(f"{verb} across two words of {buffer.name}")
        if pointer.offset % stride:
            self.require_all_lanes()
        return buffer, pointer.offset // stride


def _refuse_buffer(pointer: Pointer) -> None:
    if isinstance(pointer.region, Buffer):
        raise ProofError(f"only vector instructions may touch {pointer.region.name}")
