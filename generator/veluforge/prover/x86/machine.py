"""Follows a routine's control flow, and holds it to the System V calling convention."""

from collections.abc import Callable, Sequence

from veluforge.prover.control import Summaries, Summary
from veluforge.prover.memory import Memory, Opaque, Pointer, ReturnAddress
from veluforge.prover.trace import ProofError, Trace
from veluforge.prover.x86.decode import REGISTERS, Decoder, Instruction
from veluforge.prover.x86.instructions import CONDITIONS, FLAGS, Processor

RED_ZONE = 128
_ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
_PRESERVED = ("rbx", "rbp", "rsp", "r12", "r13", "r14", "r15")
_JUMPS = {f"j{suffix}": condition for suffix, condition in CONDITIONS.items()}


def run(
    decoder: Decoder,
    entry: int,
    arguments: Sequence[Pointer],
    trace: Trace,
    summaries: Summaries,
    most_steps: int,
) -> Memory:
    processor = Processor(trace, Memory(decoder.image, RED_ZONE))
    follow(
        processor,
        entry,
        arguments,
        lambda at: step(processor, decoder.at(at), summaries),
        decoder,
        most_steps,
    )
    return processor.memory


def follow(
    processor: Processor,
    entry: int,
    arguments: Sequence[Pointer],
    advance: Callable[[int], int | None],
    decoder: Decoder,
    most_steps: int,
) -> None:
    """Call the routine at `entry`. `advance` runs the instruction at an address, as `step` does."""
    processor.registers.update(zip(_ARGUMENTS, arguments, strict=False))
    at_entry = dict(processor.registers)
    decoder.walk(entry, advance, most_steps)
    for name in _PRESERVED:
        if processor.registers[name] != at_entry[name]:
            raise ProofError(f"does not preserve {name}")


def step(processor: Processor, instruction: Instruction, summaries: Summaries) -> int | None:
    """The address of the next instruction, or None after the routine's own return."""
    mnemonic = instruction.mnemonic
    if mnemonic == "ret" and not instruction.operands:
        if processor.memory.stack_top == 0:
            return processor.calls.leave(None)
        back = processor.pop()
        if not isinstance(back, ReturnAddress):
            raise ProofError("the top of the stack is no return address")
        return processor.calls.leave(back.address)
    if mnemonic not in ("jmp", "call") and mnemonic not in _JUMPS:
        processor.execute(instruction)
        return instruction.end
    (target,) = instruction.operands
    if not isinstance(target, int):
        raise ProofError("indirect jumps and calls are not followed")
    if mnemonic in _JUMPS:
        flag, wanted = _JUMPS[mnemonic]
        if not isinstance(bit := processor.flags[flag], int):
            raise ProofError(f"branches on {flag}, which depends on the data or is undefined")
        return target if bit == wanted else instruction.end
    if mnemonic == "call":
        if target in summaries:
            _summarise(processor, summaries[target])
            return instruction.end
        processor.push(processor.calls.enter(instruction.end))
    return target


def _summarise(processor: Processor, summary: Summary) -> None:
    processor.memory.forget_red_zone()
    summary(processor.trace, processor.memory, [processor.registers[name] for name in _ARGUMENTS])
    for name in REGISTERS:
        if name not in _PRESERVED:
            processor.registers[name] = Opaque(f"what a call left in {name}")
    processor.flags = dict.fromkeys(FLAGS)
