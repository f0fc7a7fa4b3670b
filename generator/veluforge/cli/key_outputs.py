"""Writing keys to files or to standard output, without losing one that is there."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from veluforge.errors import InputError
from veluforge.outputs import Output, check_outputs, writing


class Key(NamedTuple):
    path: Path | None  # None or "-" for standard output
    content: bytes
    is_secret: bool


def check_key_paths(outputs: list[Path | None], force: bool, inputs: tuple[str, ...] = ()) -> None:
    """Refuses, before any work is done, what `write_keys` would refuse or what would lose a key."""
    taken = [os.path.realpath(name) for name in inputs if name != "-"]
    for path in filter(None, map(_file, outputs)):
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is named for two keys; give each a file of its own")
        taken.append(os.path.realpath(path))
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        check_outputs([path], force)


def write_keys(*keys: Key, raw: bool, force: bool) -> None:
    """If one cannot be written, no file changes."""

    def encoded(key: Key) -> bytes:
        return key.content if raw else f"{key.content.hex()}\n".encode()

    files = [Output(path, encoded(key), key.is_secret) for key in keys if (path := _file(key.path))]
    with writing(files, force):
        for key in keys:
            if not _file(key.path):
                sys.stdout.buffer.write(encoded(key))


def _file(path: Path | None) -> Path | None:
    return None if str(path) == "-" else path
