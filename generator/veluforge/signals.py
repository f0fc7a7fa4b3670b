"""Ending on a signal without leaving half a job behind."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """A SIGTERM or SIGHUP that would end the process first unwinds the block, as Ctrl-C does."""
    caught: list[int] = []

    def interrupt(number: int, _: object) -> None:
        caught.append(number)
        if len(caught) == 1:  # another must not cut the cleaning short
            raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    fatal = [number for number in _ENDING if on_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def signals_deferred() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, *_ENDING})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
