"""Machine code to instructions. Whatever is not plainly one of the expected forms is refused."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

import capstone

from veluforge.prover.control import BaseDecoder
from veluforge.prover.image import LINK_BYTES, Field, Image
from veluforge.prover.trace import ProofError

REGISTERS = ("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{i}" for i in range(8, 16)))

_HALVES = {f"{name}d" if name[1].isdigit() else f"e{name[1:]}": name for name in REGISTERS}
_NUMBER = r"(?:0x[0-9a-f]+|[0-9])"
_ADDRESS = re.compile(
    r"qword ptr \[(?P<base>r\w+)(?: \+ (?P<index>r\w+)(?:\*(?P<scale>[1248]))?)?"
    rf"(?: (?P<sign>[-+]) (?P<displacement>{_NUMBER}))?\]"
)
# Disassemblers pass over some prefixes that processors obey, so the bytes themselves are checked too.
_PREFIX = rb"[\x26\x2e\x36\x3e\x40-\x4f\x62\x64-\x67\xc4\xc5\xf0\xf2\xf3]"
_PLAIN_ENCODING = re.compile(rb"[\x40-\x4f]?+(?!" + _PREFIX + rb")")
_ENCODINGS = {
    "adcx": re.compile(rb"\x66[\x48-\x4f]\x0f\x38\xf6"),
    "adox": re.compile(rb"\xf3[\x48-\x4f]\x0f\x38\xf6"),
    "mulx": re.compile(rb"\xc4.[" + re.escape(bytes(range(0x83, 0x100, 8))) + rb"]\xf6", re.DOTALL),
    "nop": re.compile(rb"\x66?\x90|\x66*\x2e?\x0f\x1f"),
    "endbr64": re.compile(rb"\xf3\x0f\x1e\xfa"),
}


@dataclass(frozen=True, slots=True)
class Register:
    name: str
    bits: int = 64


@dataclass(frozen=True, slots=True)
class Address:
    base: str
    index: str | None
    scale: int
    displacement: int


Operand = Register | Address | int


@dataclass(frozen=True, slots=True)
class Instruction:
    mnemonic: str
    operands: tuple[Operand, ...]
    end: int


class Decoder(BaseDecoder[Instruction]):
    CAPSTONE = capstone.CS_ARCH_X86, capstone.CS_MODE_64
    LONGEST = 15

    def _decode(self, code: bytes, address: int) -> Instruction:
        for _, size, mnemonic, operands in self._capstone.disasm_lite(code, address, 1):
            if not _ENCODINGS.get(mnemonic, _PLAIN_ENCODING).match(code):
                raise ProofError(f"unknown instruction ({code[:size].hex(' ')})")
            if mnemonic == "lea":
                operands = operands.replace("[", "qword ptr [")
            parts = operands.split(", ") if operands and mnemonic != "nop" else []
            parsed = tuple(operand for operand in map(_operand, parts) if operand is not None)
            if len(parsed) != len(parts):
                raise ProofError("unknown instruction")
            instruction = Instruction(mnemonic, parsed, address + size)
            self._check_links(address, instruction)
            return instruction
        raise ProofError("bytes that are no instruction")

    def _check_links(self, address: int, instruction: Instruction) -> None:
        end = instruction.end
        numbers = [operand for operand in instruction.operands if isinstance(operand, int)]
        if numbers and instruction.mnemonic.startswith(("j", "call")):
            fields = {end - LINK_BYTES: Field.DISPLACEMENT} if end - address > LINK_BYTES else {}
            self.image.check_links(address, end, numbers[0], fields)
        else:
            places = (operand for operand in instruction.operands if isinstance(operand, Address))
            check_memory_links(self.image, address, end, places, has_immediate=bool(numbers))


def check_memory_links(
    image: Image, start: int, end: int, places: Iterable[Address], *, has_immediate: bool
) -> None:
    """The linker may fill in only a displacement from rip, and only one that ends its instruction."""
    target = next((end + place.displacement for place in places if place.base == "rip"), None)
    fields = {} if target is None or has_immediate else {end - LINK_BYTES: Field.DISPLACEMENT}
    image.check_links(start, end, target, fields)


@functools.lru_cache(maxsize=4096)
def _operand(text: str) -> Operand | None:
    if text in REGISTERS:
        return Register(text)
    if text in _HALVES:
        return Register(_HALVES[text], 32)
    if re.fullmatch(f"-?{_NUMBER}", text):
        return int(text, 0)
    match = _ADDRESS.fullmatch(text)
    if not match or match["base"] not in (*REGISTERS, "rip") or match["index"] not in (*REGISTERS, None):
        return None
    displacement = int(match["sign"] + match["displacement"], 0) if match["sign"] else 0
    return Address(match["base"], match["index"], int(match["scale"] or 1), displacement)
