"""Field arithmetic from Fiat-Crypto: its JSON found or synthesised, parsed, and checked against the prime."""

import hashlib
import json
import lzma
import os
from collections.abc import Callable
from pathlib import Path

from veluforge.backends.fiat.check import check_against_prime
from veluforge.backends.fiat.syntax import Program, parse
from veluforge.backends.fiat.synthesiser import prepare, synthesise
from veluforge.errors import CheckError, VeluforgeError
from veluforge.files import write_atomically
from veluforge.limbs import limb_count
from veluforge.resources import cache_directory

__all__ = ["fiat_obstacle", "fiat_program"]

_RECORDINGS = Path(__file__).parent / "recordings"
_DAMAGE = (OSError, EOFError, lzma.LZMAError, UnicodeDecodeError, CheckError)


def fiat_program(p: int, progress: Callable[[str], None] | None = None) -> Program:
    """Fiat-Crypto's functions for `p`: from a shipped recording, else the cache, else the synthesiser."""
    report = progress or (lambda _message: None)
    if recording := _recording(p):
        try:
            return _read(recording, p)
        except _DAMAGE as error:
            raise CheckError(f"{recording} is damaged ({error}); reinstall veluforge") from error

    entry = _cache_entry(p)
    try:
        return _read(entry, p)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except _DAMAGE as error:
        report(f"ignoring the damaged cache entry {entry} ({error})")

    text = synthesise(p, report)
    program = _accept(text, p)
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(entry, lzma.compress(text.encode()))
    except OSError as error:
        report(f"cannot keep Fiat-Crypto's output in {entry.parent}: {error.strerror}")
    return program


def fiat_obstacle(p: int) -> str | None:
    """Why `fiat_program` has nowhere to get its functions from, or None. It runs nothing."""
    if not _recording(p) and not os.path.exists(_cache_entry(p)):
        try:
            prepare(p)
        except VeluforgeError as error:
            return str(error)
    return None


def _cache_entry(p: int) -> Path:
    return cache_directory() / "fiat" / f"{hashlib.sha256(hex(p).encode()).hexdigest()}.json.xz"


def _recording(p: int) -> Path | None:
    primes: dict[str, str] = json.loads((_RECORDINGS / "primes.json").read_bytes())
    return next((_RECORDINGS / name for name, prime in primes.items() if int(prime, 16) == p), None)


def _read(path: Path, p: int) -> Program:
    return _accept(lzma.decompress(path.read_bytes()).decode(), p)


def _accept(text: str, p: int) -> Program:
    program = parse(text, limb_count(p))
    check_against_prime(program, p)
    return program
