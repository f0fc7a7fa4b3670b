"""Memory as a routine may use it: its arguments, its own stack frame and the assembly's constants."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from veluforge.prover.image import Image, Piece
from veluforge.prover.trace import Number, ProofError, Value

WORD = 8
_LARGEST_FRAME = 1 << 20


@dataclass(eq=False)
class Region:
    """What one pointer argument reaches: `size` bytes, `start` bytes into the object that `cells` stands for.

    Arguments that overlap share their cells, so each sees what is written through the others. Their `initial`
    words stay independent, which covers the words being equal.
    """

    name: str
    size: int = 0
    writable: bool = False
    initial: Sequence[Number] = ()
    cells: dict[int, "Content"] = field(default_factory=dict)
    start: int = 0


class Table(Region):
    """Constants. Each table is a region of its own, since the linker chooses the distances between them."""

    def __init__(self, piece: Piece) -> None:
        super().__init__(piece.name, piece.size)
        self._piece = piece

    def word(self, offset: int) -> int:
        if not 0 <= offset <= self.size - WORD:
            raise ProofError(f"reads outside {self.name}, at byte {offset}")
        return int.from_bytes(self._piece.read(offset, WORD), "little")


@dataclass(frozen=True, slots=True)
class Pointer:
    region: Region
    offset: int = 0

    def __add__(self, distance: int) -> "Pointer":
        return Pointer(self.region, (self.offset + distance + 2**63) % 2**64 - 2**63)


@dataclass(frozen=True, slots=True)
class Opaque:
    """Something that may be moved but not looked at, such as a register of the caller's."""

    name: str


@dataclass(frozen=True, slots=True)
class ReturnAddress:
    address: int


Content = int | Value | Pointer | Opaque | ReturnAddress


def as_number(content: Content) -> Number:
    if isinstance(content, int | Value):
        return content
    raise ProofError(f"computes with {content.name if isinstance(content, Opaque) else 'an address'}")


class Memory:
    """Offsets in `stack` count from the stack pointer at entry."""

    def __init__(self, image: Image, red_zone: int) -> None:
        self.stack = Region("the stack frame", writable=True)
        self.stack_top = 0
        self._image = image
        self._red_zone = red_zone
        self._tables: dict[Piece, Table] = {}
        self._constants: dict[int, Pointer] = {}

    def constant_at(self, address: int) -> Pointer:
        """The pointer that an address relative to the code stands for."""
        if address not in self._constants:
            piece = self._image.table_at(address)
            table = self._tables.setdefault(piece, Table(piece))
            self._constants[address] = Pointer(table, address - piece.address)
        return self._constants[address]

    def move_stack_pointer(self, pointer: Content) -> None:
        if not isinstance(pointer, Pointer) or pointer.region is not self.stack or pointer.offset % WORD:
            raise ProofError("the stack pointer does not point at a word of the stack")
        if not -_LARGEST_FRAME <= pointer.offset <= 0:
            raise ProofError("the stack pointer leaves the routine's frame")
        # A signal handler may overwrite whatever lies below the red zone.
        self._forget(self.stack_top - self._red_zone, pointer.offset - self._red_zone)
        self.stack_top = pointer.offset

    def forget_red_zone(self) -> None:
        self._forget(self.stack_top - self._red_zone, self.stack_top)

    def load(self, pointer: Pointer) -> Content:
        region = pointer.region
        if isinstance(region, Table):
            return region.word(pointer.offset)
        content = region.cells.get(self._cell(pointer, "reads"))
        if content is not None:
            return content
        if not region.initial:
            raise ProofError(f"reads a word of {region.name} that has not been written")
        return region.initial[pointer.offset // WORD]

    def store(self, pointer: Pointer, content: Content) -> None:
        if not pointer.region.writable:
            raise ProofError(f"writes to {pointer.region.name}, which is read-only")
        pointer.region.cells[self._cell(pointer, "writes")] = content

    def load_words(self, pointer: Pointer, count: int) -> list[Number]:
        return [as_number(self.load(pointer + WORD * i)) for i in range(count)]

    def _cell(self, pointer: Pointer, verb: str) -> int:
        region, offset = pointer.region, pointer.offset
        least, end = (self.stack_top - self._red_zone, 0) if region is self.stack else (0, region.size)
        if not least <= offset < end:
            raise ProofError(f"{verb} outside {region.name}, at byte {offset}")
        if offset % WORD:
            raise ProofError(f"{verb} across two words of {region.name}")
        return region.start + offset

    def _forget(self, start: int, end: int) -> None:
        for offset in range(start, end, WORD):
            self.stack.cells.pop(offset, None)
