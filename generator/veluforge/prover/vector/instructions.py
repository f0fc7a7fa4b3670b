"""What each vector instruction does. None of them changes a flag or a general register."""

from collections.abc import Callable
from functools import partial

from veluforge.prover.trace import ProofError, Trace
from veluforge.prover.vector.circuit import ZERO, Circuit
from veluforge.prover.vector.decode import Place, VectorInstruction, VectorOperand
from veluforge.prover.vector.storage import LANES, Vector, VectorMemory
from veluforge.prover.x86.instructions import Processor


class VectorProcessor(Processor):
    """A register that is not in `vectors` holds nothing that the routine may use."""

    memory: VectorMemory

    def __init__(self, circuit: Circuit, memory: VectorMemory) -> None:
        super().__init__(Trace(), memory)
        self.circuit = circuit
        self.vectors: dict[int, Vector] = {}

    def execute_vector(self, instruction: VectorInstruction) -> None:
        if instruction.mnemonic == "vzeroupper":
            self.vectors = {number: vector for number, vector in self.vectors.items() if number >= 16}
            return
        self._next_address = instruction.end
        result = VECTOR_ACTIONS[instruction.mnemonic](self, instruction)
        target = instruction.operands[0]
        if isinstance(target, Place):
            self.memory.store_vector(self._pointer(target.address), result)
        else:
            self.vectors[target] = result

    def _vector(self, operand: VectorOperand) -> Vector:
        if isinstance(operand, Place):
            load = self.memory.load_broadcast if operand.broadcast else self.memory.load_vector
            return load(self._pointer(operand.address))
        if operand not in self.vectors:
            raise ProofError(f"reads zmm{operand}, which holds no result")
        return self.vectors[operand]

    def _sources(self, instruction: VectorInstruction) -> list[Vector]:
        return [self._vector(operand) for operand in instruction.operands[1:]]

    def _copy(self, instruction: VectorInstruction) -> Vector:
        return self._vector(instruction.operands[1])

    def _broadcast(self, instruction: VectorInstruction) -> Vector:
        source = instruction.operands[1]
        if isinstance(source, Place):
            return self._vector(source)
        self.memory.require_all_lanes()
        return self._vector(source)[:1] * LANES

    def _add_lanes(self, instruction: VectorInstruction) -> Vector:
        return tuple(map(self.circuit.add, *self._sources(instruction)))

    def _and_lanes(self, instruction: VectorInstruction) -> Vector:
        return tuple(map(self.circuit.bitwise_and, *self._sources(instruction)))

    def _xor_lanes(self, instruction: VectorInstruction) -> Vector:
        _, left, right = instruction.operands
        if left == right:
            return (ZERO,) * self.memory.width
        return tuple(map(self.circuit.bitwise_xor, *self._sources(instruction)))

    def _shift_right(self, instruction: VectorInstruction) -> Vector:
        (source,) = self._sources(instruction)
        return tuple(self.circuit.split(word, instruction.immediate)[1] for word in source)

    def _multiply_add(self, instruction: VectorInstruction, *, half: int) -> Vector:
        totals, left, right = map(self._vector, instruction.operands)
        halves = [product[half] for product in map(self.circuit.multiply, left, right)]
        return tuple(map(self.circuit.add, totals, halves))

    def _align(self, instruction: VectorInstruction) -> Vector:
        self.memory.require_all_lanes()
        high, low = self._sources(instruction)
        shift = instruction.immediate % LANES
        return (low + high)[shift : shift + LANES]

    def _permute(self, instruction: VectorInstruction) -> Vector:
        self.memory.require_all_lanes()
        indices, source = self._sources(instruction)
        if not all(index in self.circuit.known for index in indices):
            raise ProofError("a permutation depends on the data")
        return tuple(source[self.circuit.known[index] % LANES] for index in indices)


VECTOR_ACTIONS: dict[str, Callable[[VectorProcessor, VectorInstruction], Vector]] = {
    "vmovdqu64": VectorProcessor._copy,
    "vmovdqa64": VectorProcessor._copy,
    "vpbroadcastq": VectorProcessor._broadcast,
    "vpaddq": VectorProcessor._add_lanes,
    "vpandq": VectorProcessor._and_lanes,
    "vpxorq": VectorProcessor._xor_lanes,
    "vpsrlq": VectorProcessor._shift_right,
    "vpmadd52luq": partial(VectorProcessor._multiply_add, half=0),
    "vpmadd52huq": partial(VectorProcessor._multiply_add, half=1),
    "valignq": VectorProcessor._align,
    "vpermq": VectorProcessor._permute,
}
