"""Folders in which work is done apart, and the removal of those that a killed process left."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from veluforge.signals import unwinding_on_signals

_PREFIX = ".veluforge-"
# It shows that the folder is ours, and is locked for as long as the folder is in use.
_CLAIM = "veluforge-staging"


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    remove_abandoned(parent)
    with (
        unwinding_on_signals(),
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, f"{_CLAIM}.lock")),
    ):
        Path(name, _CLAIM).touch()
        yield Path(name)


def remove_abandoned(parent: Path) -> None:
    for claim in parent.glob(f"{_PREFIX}*/{_CLAIM}"):
        with suppress(Timeout, OSError), FileLock(f"{claim}.lock", timeout=0):
            shutil.rmtree(claim.parent)
