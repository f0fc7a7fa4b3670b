"""Giving C sources their prefix, so that a spec of any name builds."""

import re
from collections.abc import Mapping

# Sources are printed with this prefix, which tells the library's names from the runtime's own.
PLACEHOLDER = "zzprefixzz"

# A library's header of such a name hides the system's from every program that has its folder on the path.
SYSTEM_HEADERS = frozenset(
    """aio alloca assert byteswap complex cpio cpuid ctype dirent dlfcn elf endian err errno error fcntl
    features fenv float fmtmsg fnmatch ftw getopt glob gmp grp iconv immintrin inttypes iso646 langinfo libgen
    limits link locale malloc math memory monetary mqueue netdb nl_types omp paths poll pthread pwd regex
    sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbit stdbool stdckdint stddef
    stdint stdio stdlib stdnoreturn string strings syslog tar termios tgmath threads time uchar ulimit unistd
    utime utmpx values wait wchar wctype wordexp""".split()  # noqa: SIM905
)

_C_SUFFIXES = (".c", ".h", ".S")
# Comments, strings, and the ends of names that a macro pastes together.
_NO_NAME = r'/\*.*?\*/|"[^"\n]*"|\b(?:FE|\w*PREFIXED)\(\w+\)'


def with_prefix(texts: Mapping[str, str], prefix: str) -> dict[str, str]:
    """A private name that the prefix would give to a public one too gets "own_" before it."""

    def spelt(text: str) -> str:
        return text.replace(PLACEHOLDER, prefix).replace(PLACEHOLDER.upper(), prefix.upper())

    def private(match: re.Match[str]) -> str:
        return f"own_{match[0]}" if match[0] in public or match[0].startswith(assembly) else match[0]

    # The prover takes every symbol that starts so for assembly.
    assembly = tuple(f"{prefix}_{kind}_" for kind in ("kernel", "part", "lanes", "wide"))
    marked = re.compile(rf"\b(?:{PLACEHOLDER}|{PLACEHOLDER.upper()})_\w+")
    public = {spelt(name) for text in texts.values() for name in marked.findall(text)}
    pasted = re.compile(r"\bPREFIXED\((\w+)\)")
    public |= {f"{prefix}_{end}" for text in texts.values() for end in pasted.findall(text)}
    lookalike = re.compile(rf"{_NO_NAME}|\b(?:{prefix}|{prefix.upper()})_\w+", re.DOTALL)
    return {
        spelt(path): spelt(lookalike.sub(private, text) if path.endswith(_C_SUFFIXES) else text)
        for path, text in texts.items()
    }
