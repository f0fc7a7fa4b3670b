"""The few 512-bit instructions that the prover knows, read from their EVEX fields.

Every bit of an encoding is accounted for, so masking, other widths and reserved values are all refused.
"""

from dataclasses import dataclass
from typing import NamedTuple

from veluforge.prover.trace import ProofError
from veluforge.prover.x86.decode import REGISTERS, Address

EVEX = 0x62
VZEROUPPER = b"\xc5\xf8\x77"


@dataclass(frozen=True, slots=True)
class Place:
    """Eight words in memory, or with `broadcast` one word for all lanes."""

    address: Address
    broadcast: bool


# A number is a zmm register.
VectorOperand = int | Place


class VectorInstruction(NamedTuple):
    mnemonic: str
    operands: tuple[VectorOperand, ...]
    immediate: int
    end: int

    @property
    def has_immediate(self) -> bool:
        return any(form.has_immediate for form in _FORMS.values() if form.mnemonic == self.mnemonic)


class _Form(NamedTuple):
    """`fields` gives the operands in Intel's order: r for ModRM.reg, v for vvvv and m for ModRM.rm.

    `memory` lists what m may be besides a register: f for a full vector, b for a broadcast, w for one word.
    """

    mnemonic: str
    fields: str
    memory: str
    has_immediate: bool = False


# By opcode map, implied prefix and opcode. All have W = 1.
_FORMS = {
    (1, 2, 0x6F): _Form("vmovdqu64", "rm", "f"),
    (1, 2, 0x7F): _Form("vmovdqu64", "mr", "f"),
    # In memory this would need an alignment that no contract promises.
    (1, 1, 0x6F): _Form("vmovdqa64", "rm", ""),
    (1, 1, 0x7F): _Form("vmovdqa64", "mr", ""),
    (1, 1, 0x73): _Form("vpsrlq", "vm", "fb", has_immediate=True),
    (1, 1, 0xD4): _Form("vpaddq", "rvm", "fb"),
    (1, 1, 0xDB): _Form("vpandq", "rvm", "fb"),
    (1, 1, 0xEF): _Form("vpxorq", "rvm", "fb"),
    (2, 1, 0x36): _Form("vpermq", "rvm", "fb"),
    (2, 1, 0x59): _Form("vpbroadcastq", "rm", "w"),
    (2, 1, 0xB4): _Form("vpmadd52luq", "rvm", "fb"),
    (2, 1, 0xB5): _Form("vpmadd52huq", "rvm", "fb"),
    (3, 1, 0x03): _Form("valignq", "rvm", "fb", has_immediate=True),
}
# What an unused field must hold: ModRM.reg picks the right shift among the operations of its opcode.
_UNUSED = {"r": 2, "v": 0}


def decode_vector(code: bytes, address: int) -> VectorInstruction | None:
    """The instruction that `code` begins with, or None if it is not for the vector unit."""
    if code.startswith(VZEROUPPER):
        return VectorInstruction("vzeroupper", (), 0, address + len(VZEROUPPER))
    if code[0] != EVEX:
        return None
    instruction = _decode_evex(code.ljust(16, b"\0"), address)
    if instruction is None or instruction.end > address + len(code):
        raise ProofError("unknown instruction")
    return instruction


def _decode_evex(code: bytes, address: int) -> VectorInstruction | None:
    _, first, second, third, opcode, modrm = code[:6]
    form = _FORMS.get((first & 0x0F, second & 3, opcode))
    # W and the fixed bit are set; there is no zeroing and no mask; the length is 512 bits.
    if form is None or second & 0x84 != 0x84 or third & 0xE7 != 0x40:
        return None
    # The bits that extend register numbers are stored inverted.
    r, x, b, r_high = (~first >> bit & 1 for bit in (7, 6, 5, 4))
    fields: dict[str, VectorOperand] = {
        "r": modrm >> 3 & 7 | r << 3 | r_high << 4,
        "v": ~second >> 3 & 15 | (~third >> 3 & 1) << 4,
    }
    if any(name not in form.fields and fields[name] != value for name, value in _UNUSED.items()):
        return None
    broadcast, size = bool(third & 0x10), 6
    if modrm >= 0xC0:
        if broadcast:
            return None
        fields["m"] = modrm & 7 | b << 3 | x << 4
    else:
        shape = "b" if broadcast else "w" if form.memory == "w" else "f"
        location, size = _address(code, x, b, 64 if shape == "f" else 8)
        if location is None or shape not in form.memory:
            return None
        fields["m"] = Place(location, shape != "f")
    operands = tuple(fields[name] for name in form.fields)
    immediate = code[size] if form.has_immediate else 0
    return VectorInstruction(form.mnemonic, operands, immediate, address + size + form.has_immediate)


def _address(code: bytes, x: int, b: int, unit: int) -> tuple[Address | None, int]:
    """The memory operand, and where its encoding ends. A one-byte displacement counts in units."""
    mode, base, size = code[5] >> 6, code[5] & 7, 6
    index, scale = None, 1
    if base == 4:
        base, number, size = code[6] & 7, code[6] >> 3 & 7 | x << 3, 7
        if mode == 0 and base == 5:
            return None, size
        if number != 4:
            index, scale = REGISTERS[number], 1 << (code[6] >> 6)
    name, length = ("rip", 4) if mode == 0 and base == 5 else (REGISTERS[base | b << 3], (0, 1, 4)[mode])
    displacement = int.from_bytes(code[size : size + length], "little", signed=True)
    return Address(name, index, scale, displacement * unit if length == 1 else displacement), size + length
