"""A linked ELF shared object, as the loader would map it."""

import io
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from veluforge.errors import InputError
from veluforge.prover.trace import ProofError

_PAGE = 4096
_EXECUTABLE, _WRITABLE, _READABLE = 1, 2, 4
_WIDEST_RELOCATION = 16


@dataclass(frozen=True)
class Segment:
    start: int
    end: int
    flags: int
    content: bytes


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    is_indirect: bool


@dataclass(frozen=True)
class Image:
    """`fixed` holds the read-only segments, and `relocated` the places in them that the loader writes."""

    architecture: str
    fixed: tuple[Segment, ...]
    relocated: tuple[int, ...]
    routines: tuple[Symbol, ...]

    def code(self, address: int, limit: int) -> bytes:
        """Up to `limit` bytes of machine code."""
        self._refuse_relocation(address, limit)
        for segment in self.fixed:
            if segment.flags & _EXECUTABLE and 0 <= address - segment.start < len(segment.content):
                return segment.content[address - segment.start : address - segment.start + limit]
        raise ProofError("control leaves the library's read-only code")

    def word(self, address: int) -> int:
        self._refuse_relocation(address, 8)
        for segment in self.fixed:
            at = address - segment.start
            if segment.flags & _READABLE and 0 <= at <= len(segment.content) - 8:
                return int.from_bytes(segment.content[at : at + 8], "little")
        raise ProofError("reads library memory that is not a read-only constant")

    def _refuse_relocation(self, address: int, size: int) -> None:
        if any(-_WIDEST_RELOCATION < place - address < size for place in self.relocated):
            raise ProofError("uses bytes that the loader may relocate")


def load_image(path: Path) -> Image:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        return _parse(ELFFile(io.BytesIO(content)), content)
    except InputError as error:
        raise InputError(f"{path} {error}") from error
    except Exception as error:  # pyelftools raises many kinds of error on a damaged file
        raise InputError(f"{path} is not a readable ELF file; build the library again") from error


def _parse(elf: Any, content: bytes) -> Image:
    if elf["e_type"] != "ET_DYN" or elf.elfclass != 64 or not elf.little_endian:
        raise InputError("is not a 64-bit little-endian shared object")
    segments, relocations = [], []
    for header in elf.iter_segments():
        if header["p_type"] == "PT_LOAD":
            start, size = header["p_vaddr"], min(header["p_filesz"], header["p_memsz"])
            mapped = content[header["p_offset"] : header["p_offset"] + size]
            end = start + max(header["p_filesz"], header["p_memsz"])
            segments.append(Segment(start, end, header["p_flags"], mapped))
        elif isinstance(header, DynamicSegment):
            tables: Any = header.get_relocation_tables()
            for table in tables.values():
                relocations += [entry["r_offset"] for entry in table.iter_relocations()]
    for earlier, later in itertools.pairwise(segments):
        if (earlier.end - 1) // _PAGE >= later.start // _PAGE:
            raise InputError("has segments that share a page; link it with the default layout")
    fixed = tuple(segment for segment in segments if not segment.flags & _WRITABLE)
    relocated = (at for at in relocations if any(s.start - _WIDEST_RELOCATION < at < s.end for s in fixed))
    return Image(elf["e_machine"], fixed, tuple(relocated), _routines(elf, segments))


def _routines(elf: Any, segments: list[Segment]) -> tuple[Symbol, ...]:
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        raise InputError("has no symbol table; build it again without stripping it")
    found = set()
    for symbol in table.iter_symbols():
        kind, address = symbol["st_info"]["type"], symbol["st_value"]
        in_code = any(s.flags & _EXECUTABLE and s.start <= address < s.end for s in segments)
        # pyelftools calls an indirect function STT_LOOS.
        if kind in ("STT_FUNC", "STT_LOOS") or (kind == "STT_NOTYPE" and in_code):
            found.add(Symbol(symbol.name, address, kind == "STT_LOOS"))
    return tuple(sorted(found, key=lambda symbol: (symbol.address, symbol.name)))
