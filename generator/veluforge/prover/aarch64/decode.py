"""Machine code to instructions, by their bit patterns. Every word that matches none is refused."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import capstone

from veluforge.prover.control import BaseDecoder
from veluforge.prover.image import Field
from veluforge.prover.trace import ProofError

SIZE = 4
_PAGE_BITS = 12

# From bit 31 down; each letter is a field. d, n, m, t and u are registers, and i and j immediates. o means
# subtract, s set the flags and r read (for b, link), and h shifts the immediate. All forms are of 64 bits.
ENCODINGS = {
    "add immediate": "1 o s 100010 h iiiiiiiiiiii nnnnn ddddd",
    "add": "1 o s 01011000 mmmmm 000000 nnnnn ddddd",
    "add with carry": "1 o s 11010000 mmmmm 000000 nnnnn ddddd",
    "and": "1 00 01010000 mmmmm 000000 nnnnn ddddd",
    "eor": "1 10 01010000 mmmmm 000000 nnnnn ddddd",
    "mov": "1 01 01010000 mmmmm 000000 11111 ddddd",
    "mvn": "1 01 01010001 mmmmm 000000 11111 ddddd",
    "movz": "1 10 100101 hh iiiiiiiiiiiiiiii ddddd",
    "mul": "1 00 11011000 mmmmm 0 11111 nnnnn ddddd",
    "umulh": "1 00 11011110 mmmmm 0 11111 nnnnn ddddd",
    "extr": "1 00 10011110 mmmmm iiiiii nnnnn ddddd",
    # c is 0 for "carry set" and 1 for "carry clear".
    "csel": "1 00 11010100 mmmmm 001c 00 nnnnn ddddd",
    "adr": "0 jj 10000 iiiiiiiiiiiiiiiiiii ddddd",
    "adrp": "1 jj 10000 iiiiiiiiiiiiiiiiiii ddddd",
    "word": "11 111001 0r iiiiiiiiiiii nnnnn ttttt",
    # b moves the base before the access rather than after it.
    "word, indexed": "11 111000 0r 0 iiiiiiiii b1 nnnnn ttttt",
    "pair": "10 101 0010 r iiiiiii uuuuu nnnnn ttttt",
    "pair, indexed": "10 101 00b1 r iiiiiii uuuuu nnnnn ttttt",
    "nop": "11010101 00000011 00100000 00011111",
    "bti": "11010101 00000011 00100100 cc011111",
    # paciasp, pacibsp, autiasp and autibsp: k is the key, and a means authenticate.
    "pac": "11010101 00000011 00100011 a k 111111",
    "b": "r 00101 iiiiiiiiiiiiiiiiiiiiiiiiii",
    # z is 0 for cbz and 1 for cbnz.
    "cbz": "1 011010 z iiiiiiiiiiiiiiiiiii ttttt",
    "ret": "11010110 01011111 00000011 11000000",
}


@dataclass(frozen=True, slots=True)
class Instruction:
    """`target` is the address that a branch, adr or adrp names."""

    form: str
    fields: Mapping[str, int]
    end: int
    target: int | None = None


class _Pattern:
    def __init__(self, text: str) -> None:
        bits = text.replace(" ", "")
        assert len(bits) == 8 * SIZE
        self.mask = int("".join("1" if bit in "01" else "0" for bit in bits), 2)
        self.fixed = int("".join("1" if bit == "1" else "0" for bit in bits), 2)
        self.fields: list[tuple[str, int, int]] = []
        position = 0
        for letter, run in itertools.groupby(reversed(bits)):
            width = len(list(run))
            if letter not in "01":
                self.fields.append((letter, position, (1 << width) - 1))
            position += width


_PATTERNS = {form: _Pattern(text) for form, text in ENCODINGS.items()}


def signed(field: int, bits: int) -> int:
    return field - (field >> bits - 1 << bits)


class Decoder(BaseDecoder[Instruction]):
    CAPSTONE = capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM
    LONGEST = 2 * SIZE

    def _decode(self, code: bytes, address: int) -> Instruction:
        if address % SIZE or len(code) < SIZE:
            raise ProofError("bytes that are no instruction")
        form, fields = _match(code[:SIZE])
        end, target, linkable = address + SIZE, None, {}
        if form == "b":
            target, linkable = address + SIZE * signed(fields["i"], 26), {address: Field.BRANCH}
        elif form == "cbz":
            target = address + SIZE * signed(fields["i"], 19)
        elif form == "adr":
            target = address + signed(fields["i"] << 2 | fields["j"], 21)
        elif form == "adrp":
            page = (address >> _PAGE_BITS) + signed(fields["i"] << 2 | fields["j"], 21)
            target = (page << _PAGE_BITS) + _place_in_page(code[SIZE:], fields["d"])
            end, linkable = end + SIZE, {address: Field.PAGE, end: Field.IN_PAGE}
        self.image.check_links(address, end, target, linkable)
        return Instruction(form, fields, end, target)


def _match(code: bytes) -> tuple[str, dict[str, int]]:
    word = int.from_bytes(code, "little")
    for form, pattern in _PATTERNS.items():
        if word & pattern.mask == pattern.fixed:
            return form, {letter: word >> position & mask for letter, position, mask in pattern.fields}
    raise ProofError("unknown instruction")


def _place_in_page(code: bytes, register: int) -> int:
    """Where pages begin is the linker's choice, so adrp counts only as one with the add that follows it."""
    form, fields = _match(code)
    wanted = {"o": 0, "s": 0, "h": 0, "n": register, "d": register}
    # Register 31 would be zero to adrp, but the stack pointer to add.
    if form != "add immediate" or register == 31 or not wanted.items() <= fields.items():
        raise ProofError("adrp is not followed by the add that completes its address")
    return fields["i"]
