"""The assembly in a static library, with all that is still left to the linker."""

import io
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from veluforge.errors import InputError
from veluforge.prover.image import LINK_BYTES, Field, Image, Link, Piece, Symbol, is_own
from veluforge.prover.shared_object import as_routine, is_piece, parse_file

_MAGIC, _HEADER_BYTES, _SIZE_FIELD = b"!<arch>\n", 60, slice(48, 58)
_ALLOCATED, _EXECUTABLE = 2, 4
_PAGE = 4096
# Linkers copy these sections whole. They may merge, drop or rewrite parts of others.
_PLAIN_SECTION = re.compile(r"\.(text|rodata)(\..*)?")
# pyelftools may have no name for the last, the compact form.
_RELOCATION_TABLES = ("SHT_RELA", "SHT_REL", "SHT_CREL", 0x40000014)
# By relocation type: PC32 and PLT32; ADR_PREL_PG_HI21, ADD_ABS_LO12_NC, JUMP26 and CALL26.
_FIELDS = {
    "EM_X86_64": {2: Field.DISPLACEMENT, 4: Field.DISPLACEMENT},
    "EM_AARCH64": {275: Field.PAGE, 277: Field.IN_PAGE, 282: Field.BRANCH, 283: Field.BRANCH},
}


@dataclass
class _Section:
    """Addresses count from its start, and those of links' targets from the start of their own section."""

    content: bytes
    routines: list[Symbol]
    pieces: list[Piece]
    links: dict[int, Link]
    fault: str | None


class Archive:
    """The sections that hold the assembly's own symbols."""

    def __init__(self, path: Path, prefix: str, architecture: str) -> None:
        self._prefix = prefix
        self._architecture = architecture
        self._sections: list[_Section] = []
        self._names: set[str] = set()
        parse_file(path, "static library", self._parse)

    def image(self) -> Image:
        """With a gap after each section, so that nothing runs on from one into the next."""
        sizes = (_PAGE * (len(section.content) // _PAGE + 2) for section in self._sections)
        return self._link(list(itertools.accumulate(sizes, initial=_PAGE)))

    def links_to(self, shared: Image) -> bool:
        """Whether `shared` has just this assembly, with its links filled in and nothing else changed."""
        addresses = {piece.name: piece.address for piece in shared.pieces}
        linked = self._link(
            [next((addresses.get(p.name, 0) - p.address for p in s.pieces), 0) for s in self._sections]
        )
        same_routines = set(linked.routines) == {s for s in shared.routines if is_own(s.name, self._prefix)}
        return same_routines and {replace(p, section=None) for p in linked.pieces} == set(shared.pieces)

    def _link(self, starts: Sequence[int]) -> Image:
        routines, pieces, links = [], [], {}
        for section, start in zip(self._sections, starts, strict=False):
            content = bytearray(section.content)
            for offset, link in section.links.items():
                target = link.target + (0 if link.section is None else starts[link.section])
                links[start + offset] = replace(link, target=target)
                place = slice(offset, offset + LINK_BYTES)
                word = _filled(link.field, int.from_bytes(content[place], "little"), start + offset, target)
                content[place] = word.to_bytes(LINK_BYTES, "little")
            routines += [replace(symbol, address=start + symbol.address) for symbol in section.routines]
            for piece in section.pieces:
                own = bytes(content[piece.address : piece.address + piece.size])
                fault = section.fault or (None if len(own) == piece.size else f"{piece.name} is cut short")
                pieces.append(replace(piece, address=start + piece.address, content=own, fault=fault))
        return Image(self._architecture, tuple(routines), tuple(pieces), frozenset(self._names), links)

    def _parse(self, content: bytes) -> None:
        for member in _members(content):
            # With link-time optimisation the C members may be bitcode.
            if member.startswith(b"\x7fELF") and f"{self._prefix}_".encode() in member:
                self._add_object(ELFFile(io.BytesIO(member)))

    def _add_object(self, elf: Any) -> None:
        if elf["e_machine"] != self._architecture or elf.elfclass != 64 or not elf.little_endian:
            raise InputError("is not for the processor of the shared library; build the library again")
        symbols = [symbol for table in elf.iter_sections("SHT_SYMTAB") for symbol in table.iter_symbols()]
        self._names |= {symbol.name for symbol in symbols if is_own(symbol.name, self._prefix)}
        numbers: dict[int, int] = {}
        for symbol in symbols:
            index = symbol["st_shndx"]
            if isinstance(index, int) and is_own(symbol.name, self._prefix):
                if index not in numbers:
                    numbers[index] = len(self._sections)
                    self._sections.append(_section(elf.get_section(index)))
                self._add_symbol(symbol, numbers[index], elf.get_section(index)["sh_flags"] & _EXECUTABLE)
        for table in elf.iter_sections():
            if table["sh_type"] in _RELOCATION_TABLES and table["sh_info"] in numbers:
                self._add_links(self._sections[numbers[table["sh_info"]]], table, symbols, numbers)

    def _add_symbol(self, symbol: Any, number: int, executable: int) -> None:
        section, offset = self._sections[number], symbol["st_value"]
        routine = as_routine(symbol, offset, in_code=bool(executable))
        section.routines += [routine] if routine else []
        if is_piece(symbol, self._prefix):
            is_code = routine is not None
            section.pieces.append(Piece(symbol.name, offset, symbol["st_size"], is_code, b"", None, number))
            if symbol["st_info"]["bind"] not in ("STB_LOCAL", "STB_GLOBAL"):
                section.fault = f"another object may replace {symbol.name}"
            elif is_code and not executable:
                section.fault = f"{symbol.name} is not read-only code"

    def _add_links(self, section: _Section, table: Any, symbols: list[Any], numbers: dict[int, int]) -> None:
        if table["sh_type"] != "SHT_RELA":
            section.fault = f"the relocations in {table.name} are of an unknown form"
            return
        tables = [piece for piece in section.pieces if not piece.is_code]
        for entry in table.iter_relocations():
            offset, symbol = entry["r_offset"], symbols[entry["r_info_sym"]]
            field = _FIELDS[self._architecture].get(entry["r_info_type"])
            in_table = any(-LINK_BYTES < offset - piece.address < piece.size for piece in tables)
            if field is None or in_table or offset in section.links:
                section.fault = f"the linker chooses bytes of the assembly: see {table.name} at {offset:#x}"
                continue
            is_local = symbol["st_info"]["bind"] == "STB_LOCAL" and symbol["st_info"]["type"] != "STT_LOOS"
            # A displacement counts from the end of its field.
            target = symbol["st_value"] + entry["r_addend"] + LINK_BYTES * (field is Field.DISPLACEMENT)
            section.links[offset] = Link(field, target, numbers.get(symbol["st_shndx"]) if is_local else None)


def _members(content: bytes) -> Iterator[bytes]:
    if not content.startswith(_MAGIC):
        raise InputError("is not an archive that holds its members; build the library again")
    position = len(_MAGIC)
    while position < len(content):
        size = abs(int(content[position : position + _HEADER_BYTES][_SIZE_FIELD]))
        position += _HEADER_BYTES
        yield content[position : position + size]
        position += size + size % 2


def _section(header: Any) -> _Section:
    plain = _PLAIN_SECTION.fullmatch(header.name) and header["sh_flags"] & ~_EXECUTABLE == _ALLOCATED
    fault = None if plain else f"{header.name} is not a section of plain read-only code or constants"
    return _Section(header.data(), [], [], {}, fault)


def _filled(field: Field, word: int, place: int, target: int) -> int:
    match field:
        case Field.DISPLACEMENT:
            return (target - place - LINK_BYTES) % (1 << 32)
        case Field.BRANCH:
            return _with_bits(word, 0, 26, target - place >> 2)
        case Field.PAGE:
            pages = target // _PAGE - place // _PAGE
            return _with_bits(_with_bits(word, 29, 2, pages), 5, 19, pages >> 2)
        case Field.IN_PAGE:
            return _with_bits(word, 10, 12, target)


def _with_bits(word: int, position: int, width: int, value: int) -> int:
    mask = (1 << width) - 1 << position
    return word & ~mask | value << position & mask
