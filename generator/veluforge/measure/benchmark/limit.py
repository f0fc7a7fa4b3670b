"""Giving up on a slow call. The library's long calls end on any exception in the main thread."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

# A busy machine can hold up even the shortest call for a while.
_LEAST_SECONDS = 0.3


class TooSlowError(Exception):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    seconds = max(seconds, _LEAST_SECONDS)

    def expire(number: int, frame: object) -> None:
        raise TooSlowError(f"it takes over {seconds:.2g} s; raise --seconds")

    previous = signal.signal(signal.SIGALRM, expire)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
        finally:
            signal.signal(signal.SIGALRM, previous)
