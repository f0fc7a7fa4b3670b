"""Standard streams that are closed or full. Losing a result is an error; losing a note is not."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import IO, Any, cast

from veluforge.errors import InputError


class _Guarded:
    """After a failure the stream leads nowhere, so that Python does not try again as it exits."""

    def __init__(self, stream: IO[Any], is_essential: bool) -> None:
        self._stream, self._is_essential = stream, is_essential

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._stream, name)
        return _Guarded(member, self._is_essential) if name == "buffer" else member

    def write(self, content: Any) -> int:
        try:
            self._stream.write(content)
            self._stream.flush()
        except OSError as error:
            if not content:  # click probes a stream so, and would swallow the error
                return 0
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if self._is_essential:
                raise InputError(f"cannot write to standard output: {error.strerror}") from None
        return len(content)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Every write goes out at once, so a command learns of a failure before it changes a file."""
    # A closed stream gets a stand-in that fails on use, and that keeps other files off its descriptor.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_WRONLY if mode == "r" else os.O_RDONLY)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="replace"))
    with (
        redirect_stdout(cast(IO[str], _Guarded(sys.stdout, is_essential=True))),
        redirect_stderr(cast(IO[str], _Guarded(sys.stderr, is_essential=False))),
    ):
        yield
