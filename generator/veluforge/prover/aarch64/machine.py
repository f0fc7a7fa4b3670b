"""Follows a routine's control flow, and holds it to AAPCS64."""

from collections.abc import Sequence

from veluforge.prover.aarch64.decode import Decoder, Instruction
from veluforge.prover.aarch64.instructions import CALLER, LINK, PLATFORM, STACK, Processor
from veluforge.prover.control import Summaries, Summary
from veluforge.prover.memory import Memory, Opaque, Pointer, ReturnAddress
from veluforge.prover.trace import ProofError, Trace

_ARGUMENTS = 8
_PRESERVED = (*range(PLATFORM, LINK), STACK)


def run(
    decoder: Decoder,
    entry: int,
    arguments: Sequence[Pointer],
    trace: Trace,
    summaries: Summaries,
    most_steps: int,
) -> Memory:
    processor = Processor(trace, Memory(decoder.image, red_zone=0))
    processor.registers[: len(arguments)] = arguments
    processor.registers[LINK] = CALLER
    at_entry = list(processor.registers)
    decoder.walk(entry, lambda at: step(processor, decoder.at(at), summaries), most_steps)
    for register in _PRESERVED:
        if processor.registers[register] != at_entry[register]:
            raise ProofError(f"does not preserve {'sp' if register == STACK else f'x{register}'}")
    return processor.memory


def step(processor: Processor, instruction: Instruction, summaries: Summaries) -> int | None:
    """The address of the next instruction, or None after the routine's own return."""
    fields, following, target = instruction.fields, instruction.end, instruction.target
    match instruction.form:
        case "ret":
            back = processor.registers[LINK]
            if back is CALLER:
                return processor.calls.leave(None)
            if not isinstance(back, ReturnAddress):
                raise ProofError("x30 is no return address")
            return processor.calls.leave(back.address)
        case "cbz":
            counter = processor.read(fields["t"])
            if not isinstance(counter, int):
                raise ProofError("branches on a register that depends on the data or is undefined")
            taken = bool(counter) == bool(fields["z"])
            return target if taken else following
        case "b":
            assert target is not None
            if fields["r"] and target in summaries:
                _summarise(processor, summaries[target])
                return following
            if fields["r"]:
                processor.registers[LINK] = processor.calls.enter(following)
            return target
    processor.execute(instruction)
    return following


def _summarise(processor: Processor, summary: Summary) -> None:
    summary(processor.trace, processor.memory, processor.registers[:_ARGUMENTS])
    for register in range(STACK):
        if register not in _PRESERVED:
            processor.registers[register] = Opaque(f"what a call left in x{register}")
    processor.carry = None
