"""The directives around routines and constants, for ELF and for Mach-O. The C preprocessor picks."""

from collections.abc import Iterable, Sequence

from veluforge.programs.assembly.modulus import Modulus

_DIRECTIVES = """\
#define HIDDEN(name) .private_extern name
#define FUNCTION(name)
#define END(name)
#define CONSTANTS .const
#else
#define HIDDEN(name) .hidden name
#define FUNCTION(name) .type name, @function
#define END(name) .size name, .-name
#define CONSTANTS .section .rodata
#endif
"""
_NO_EXECUTABLE_STACK = """\
#ifndef __APPLE__
    .section .note.GNU-stack, "", @progbits
#endif
"""


def file_text(title: str, exported: Iterable[str], preamble: str, routines: Sequence[str], data: str) -> str:
    """A whole .S file. `exported` names the routines that C calls, and `data` starts with CONSTANTS."""
    return "\n".join(
        [
            f"/* {title} */",
            "#ifdef __APPLE__",
            *(f"#define {name} _{name}" for name in exported),
            _DIRECTIVES,
            preamble,
            "    .text\n",
            *routines,
            data,
            _NO_EXECUTABLE_STACK,
        ]
    )


def routine_text(name: str, contract: str, instructions: Sequence[str], *, exported: bool) -> str:
    lines = [f"/* {contract} */", "    .p2align 6"]
    if exported:
        lines += [f"    .globl {name}", f"    HIDDEN({name})"]
    return "\n".join([*lines, f"    FUNCTION({name})", f"{name}:", *instructions, f"    END({name})", ""])


def constants_text(modulus: Modulus) -> str:
    lines = ["    CONSTANTS", "    .p2align 6"]
    for name, value, count in modulus.constants():
        lines.append(f".L{name}:")
        lines += [f"    .quad 0x{value >> 64 * i & 2**64 - 1:016x}" for i in range(count)]
    return "\n".join([*lines, ""])
