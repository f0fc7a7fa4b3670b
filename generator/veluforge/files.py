"""Changing files so that a reader, a failure or a crash never meets half of a change."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Give `path` all of `content` or leave it alone."""
    with drafted(path, content) as draft:
        os.replace(draft, path)


@contextmanager
def drafted(path: Path, content: bytes, mode: int = 0o666) -> Iterator[Path]:
    """A new file beside `path`, with `content` on the disk. It goes with the block unless it is moved."""
    draft = spare_name(path)
    stream = os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb")
    try:
        with stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def spare_name(path: Path) -> Path:
    return path.with_name(f".veluforge-{secrets.token_hex(8)}.tmp")


@contextmanager
def undoable_moves() -> Iterator[Callable[[Path, Path], None]]:
    """Gives a function that moves a file to a free name. If the block fails, every file is moved back."""
    with ExitStack() as undo:

        def move(source: Path, target: Path) -> None:
            os.rename(source, target)
            undo.callback(os.rename, target, source)

        yield move
        undo.pop_all()
