"""Writing a command's files without harming one that is there."""

import os
import sys
from pathlib import Path

from veluforge.errors import InputError
from veluforge.files import write_atomically


def check_outputs(outputs: list[Path | None], force: bool, inputs: tuple[str, ...] = ()) -> None:
    """Refuses, before any work is done, what `write_key` would refuse or what would lose a key."""
    taken = [os.path.realpath(name) for name in inputs if name != "-"]
    for path in (path for path in outputs if path and str(path) != "-"):
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is named for two keys; give each a file of its own")
        taken.append(os.path.realpath(path))
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{path} is not a regular file; name a file to write")
        if os.path.lexists(path) and not force:
            raise _exists(path)
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def write_key(path: Path | None, key: bytes, *, raw: bool, force: bool, secret: bool) -> None:
    """To standard output without a path. Only its owner can read a secret's file."""
    write_output(path, key if raw else f"{key.hex()}\n".encode(), force=force, secret=secret)


def write_output(path: Path | None, content: bytes, *, force: bool, secret: bool = False) -> None:
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    try:
        write_atomically(path, content, mode=0o600 if secret else 0o666, replace=force)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists already; choose another name, or replace it with --force")
