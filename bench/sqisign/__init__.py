"""The sqisign-verify crate, which cargo fetches and builds on first use."""

import ctypes
import hashlib
import os
import shutil
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path

from veluforge import process
from veluforge.binding.fields import Pair
from veluforge.errors import CheckError
from veluforge.library.staging import staging
from veluforge.measure.figures import UnavailableError
from veluforge.measure.harness import Calls
from veluforge.resources import cache_directory, writing_to_cache

NAME = "sqisign-verify 0.6.1"


class Work(IntEnum):
    """As peer.rs numbers them."""

    CHAIN = 0
    BASIS = 1
    WEIL = 2
    TATE = 3
    LOGARITHM = 4


class Crate:
    """On one curve over p = c·2^twos − 1. `elements` are A and the x-only triples of two bases."""

    def __init__(self, p: int, twos: int, elements: Sequence[Pair]) -> None:
        self._dll, self._size = _built(), (p.bit_length() + 7) // 8
        encoded = b"".join(part.to_bytes(self._size, "little") for element in elements for part in element)
        self._worker = self._dll.peer_start(twos, encoded, len(encoded))
        if not self._worker:
            raise CheckError(f"{NAME} refused the curve, so it is not being called as it expects")

    def calls(self, work: Work) -> Calls:
        return Calls((self._dll.peer_work, self._worker, int(work)))

    def answer(self, work: Work) -> Pair:
        """The codomain's j, x of the basis's first point, the pairing, or the first coordinate and 0."""
        found = ctypes.create_string_buffer(2 * self._size)
        self._dll.peer_answer(self._worker, work, found, len(found))
        re, im = (int.from_bytes(found.raw[at : at + self._size], "little") for at in (0, self._size))
        return re, im


@cache
def _built() -> ctypes.CDLL:
    sources = {name: (Path(__file__).parent / name).read_bytes() for name in ("Cargo.toml", "peer.rs")}
    path = cache_directory() / "timing" / f"{hashlib.sha256(repr(sources).encode()).hexdigest()[:20]}.so"
    if not path.exists():
        if not shutil.which("cargo"):
            raise UnavailableError(f"cargo is not installed, and {NAME} needs it")
        with writing_to_cache("timing") as parent, staging(parent) as folder:
            for name, content in sources.items():
                (folder / name).write_bytes(content)
            command = ["cargo", "build", "--quiet", "--release", "--target-dir", "target"]
            if (outcome := process.run(command, directory=folder, check=False)).status:
                raise UnavailableError(f"cargo could not build {NAME}: {outcome.last_lines()}")
            os.replace(folder / "target/release/libsqisign_peer.so", path)
    dll = ctypes.CDLL(str(path))
    dll.peer_start.argtypes = (ctypes.c_uint32, ctypes.c_char_p, ctypes.c_size_t)
    dll.peer_start.restype = ctypes.c_void_p
    dll.peer_answer.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t)
    return dll
