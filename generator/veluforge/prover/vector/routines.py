"""Runs a vector routine in each allowed layout of its arguments, and checks its contract."""

from functools import partial

from veluforge.prover.image import Image
from veluforge.prover.memory import Pointer
from veluforge.prover.trace import ProofError
from veluforge.prover.vector.circuit import Circuit, Word
from veluforge.prover.vector.contracts import Numbers, VectorContract, digit_count
from veluforge.prover.vector.decode import Place, VectorInstruction, decode_vector
from veluforge.prover.vector.instructions import VectorProcessor
from veluforge.prover.vector.storage import Buffer, VectorMemory
from veluforge.prover.x86.decode import Decoder, Instruction, check_memory_links
from veluforge.prover.x86.machine import RED_ZONE, follow, step


class VectorProver:
    def __init__(self, image: Image, p: int) -> None:
        self._image = image
        self._decoder = Decoder(image)
        self._decoded: dict[int, VectorInstruction | Instruction] = {}
        # Many times what schoolbook arithmetic needs; it ends loops that never would.
        self._most_steps = 10_000 + 30 * digit_count(p) ** 2

    def prove(self, address: int, contract: VectorContract) -> str:
        """Return what was proved, or raise ProofError."""
        proved, detail = None, ""
        for overlap in contract.overlaps:
            try:
                circuit, inputs, results = self._run(address, contract, overlap)
                if (circuit.operations, results) != proved:
                    detail = contract.check(circuit, inputs, results)
                    proved = circuit.operations, results
            except ProofError as error:
                where = f"where {contract.arguments[0].name} is {' and '.join(overlap)}: " if overlap else ""
                raise ProofError(f"{where}{error}") from None
        return detail

    def _run(
        self, address: int, contract: VectorContract, overlap: tuple[str, ...]
    ) -> tuple[Circuit, Numbers, Numbers]:
        circuit, buffers = Circuit(), {}
        shared: dict[int, Word] = {}
        for position, argument in enumerate(contract.arguments):
            buffers[argument.name] = Buffer(
                f"argument {argument.name}",
                writable=argument.writable,
                length=argument.length,
                given=[circuit.input(most) for most in argument.given],
                written=shared if position == 0 or argument.name in overlap else {},
            )
        processor = VectorProcessor(
            circuit, VectorMemory(self._image, RED_ZONE, circuit, one_lane=contract.one_lane)
        )
        pointers = [Pointer(buffer) for buffer in buffers.values()]
        follow(
            processor, address, pointers, partial(self._advance, processor), self._decoder, self._most_steps
        )
        inputs = {name: buffer.given for name, buffer in buffers.items() if buffer.given}
        return (
            circuit,
            inputs,
            {a.name: _result(a.name, buffers[a.name]) for a in contract.arguments if a.is_result},
        )

    def _advance(self, processor: VectorProcessor, address: int) -> int | None:
        instruction = self._decoded.get(address)
        if instruction is None:
            instruction = self._decoded[address] = self._decode(address)
        if isinstance(instruction, Instruction):
            return step(processor, instruction, {})
        processor.execute_vector(instruction)
        return instruction.end

    def _decode(self, address: int) -> VectorInstruction | Instruction:
        vector = decode_vector(self._image.code(address, Decoder.LONGEST), address)
        if vector is None:
            return self._decoder.at(address)
        places = (operand.address for operand in vector.operands if isinstance(operand, Place))
        check_memory_links(self._image, address, vector.end, places, has_immediate=vector.has_immediate)
        return vector


def _result(name: str, buffer: Buffer) -> list[Word]:
    try:
        return [buffer.word(index) for index in range(buffer.length)]
    except ProofError:
        raise ProofError(f"leaves a word of {name} without a result") from None
