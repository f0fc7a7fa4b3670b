"""The files that a command is asked for. None replaces another unasked, and all are written or none."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from veluforge.errors import InputError
from veluforge.files import drafted, spare_name, undoable_moves
from veluforge.signals import signals_deferred


@dataclass(frozen=True)
class Output:
    path: Path
    content: bytes
    is_secret: bool = False  # only its owner may read it


def check_outputs(paths: Iterable[Path], force: bool) -> None:
    """Refuses before the work what `writing` would refuse after it."""
    for path in paths:
        with _blaming(path):
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a file, or not a regular file; choose another name")
            if os.path.lexists(path) and not force:
                raise InputError(f"{path} exists already; choose another name, or replace it with --force")
            folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"cannot write {path}: {folder} is not a folder that you may write to")


@contextmanager
def writing(outputs: Iterable[Output], force: bool) -> Iterator[None]:
    """The files appear when the block, which prints the command's other results, has succeeded.

    A file that is not secret and already has its content is left as it is.
    """
    changed = [output for output in outputs if output.is_secret or not _is_there(output)]
    paths = [output.path for output in changed]
    check_outputs(paths, force)
    with ExitStack() as stack:
        drafts = [stack.enter_context(_draft(output)) for output in changed]
        yield
        with signals_deferred():
            _move_in(drafts, paths, force)


def write_outputs(outputs: Iterable[Output], force: bool) -> None:
    with writing(outputs, force):
        pass


def _is_there(output: Output) -> bool:
    with _blaming(output.path):
        path = output.path
        return os.path.isfile(path) and os.access(path, os.R_OK) and path.read_bytes() == output.content


@contextmanager
def _draft(output: Output) -> Iterator[Path]:
    with ExitStack() as stack:
        with _blaming(output.path):
            output.path.parent.mkdir(parents=True, exist_ok=True)
            mode = 0o600 if output.is_secret else 0o666
            draft = stack.enter_context(drafted(output.path, output.content, mode))
        yield draft


def _move_in(drafts: Sequence[Path], paths: Sequence[Path], force: bool) -> None:
    """Old files wait under spare names until the last new one is in place."""
    replaced = []
    with ExitStack() as claims, undoable_moves() as move:
        for draft, path in zip(drafts, paths, strict=True):
            with _blaming(path):
                if not force:
                    path.touch(0o600, exist_ok=False)  # fails if another process has just taken the name
                    claims.callback(path.unlink, missing_ok=True)
                elif os.path.lexists(path) and path != paths[-1]:
                    replaced.append(spare_name(path))
                    move(path, replaced[-1])
                move(draft, path)
        claims.pop_all()
    for old in replaced:
        old.unlink()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
