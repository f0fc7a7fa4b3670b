"""The files that the commands write. None replaces another unasked."""

import os
from collections.abc import Iterable
from pathlib import Path

from veluforge.errors import InputError
from veluforge.files import write_atomically


def check_outputs(paths: Iterable[Path], force: bool) -> None:
    """Refuses before the work what `write_output` would refuse after it."""
    for path in paths:
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is there and is not a file; choose another name")
            if os.path.lexists(path) and not force:
                raise InputError(_taken(path))
            folder = next(parent for parent in path.absolute().parents if parent.exists())
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"cannot write {path}: {folder} is not a folder that you may write to")


def write_output(path: Path, content: bytes, force: bool) -> None:
    """A file that already has this content is left as it is."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, replace=force)
    except FileExistsError:
        if not (path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == content):
            raise InputError(_taken(path)) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _taken(path: Path) -> str:
    return f"{path} is already there; choose another name, or replace it with --force"
