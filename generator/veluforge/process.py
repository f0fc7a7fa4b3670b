"""The one module that starts external processes."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from veluforge.errors import ToolError

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from multiprocessing.connection import Connection

_TICK_SECONDS = 0.5
_QUOTED_LINES = 20


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    def last_lines(self) -> str:
        """The end of what the process printed, for an error message."""
        return "\n".join((self.stderr.strip() or self.stdout.strip()).splitlines()[-_QUOTED_LINES:])


def run(
    command: Sequence[str | Path],
    *,
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
    time_limit: float | None = None,
    on_tick: Callable[[float], None] | None = None,
    check: bool = True,
) -> Outcome:
    """Run `command` without a shell, and end it and its children on a time-out or an interruption.

    `environment` adds to ours. `on_tick` gets the elapsed seconds about twice a second.
    With `check`, a non-zero status is a ToolError.
    """
    name = Path(command[0]).name
    try:
        child = subprocess.Popen(
            command,
            cwd=directory,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            process_group=0,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
    with child:
        try:
            outcome = _wait(child, name, time_limit, on_tick)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            raise
    if check and outcome.status != 0:
        raise ToolError(f"{name} failed with status {outcome.status}:\n{outcome.last_lines()}")
    return outcome


@contextlib.contextmanager
def python_pool(count: int) -> Iterator["Executor"]:
    """Python processes that end at once with the `with` block, and with this process however it ends."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("spawn")
    watched, held = context.Pipe(duplex=False)
    with watched, ProcessPoolExecutor(count, context, _end_when_closed, (watched,)) as pool, held:
        yield pool


def _end_when_closed(pipe: "Connection") -> None:
    def watch() -> None:
        pipe.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _wait(
    child: "subprocess.Popen[str]",
    name: str,
    time_limit: float | None,
    on_tick: Callable[[float], None] | None,
) -> Outcome:
    start = time.monotonic()
    while True:
        try:
            stdout, stderr = child.communicate(timeout=_TICK_SECONDS)
        except subprocess.TimeoutExpired:
            elapsed = time.monotonic() - start
            if time_limit is not None and elapsed > time_limit:
                raise ToolError(f"{name} was stopped at its time limit of {time_limit:g} s") from None
            if on_tick is not None:
                on_tick(elapsed)
        else:
            return Outcome(child.returncode, stdout, stderr)
