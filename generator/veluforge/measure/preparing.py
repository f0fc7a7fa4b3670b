"""Building libraries ahead of a measurement, on all cores."""

from collections.abc import Callable, Iterable

from veluforge import process
from veluforge.library.cache import cached_library
from veluforge.library.request import Request
from veluforge.measure.machine import available_cores

# A library, or a call that fills the cache and can be pickled.
Need = Request | Callable[[], object]


def prepare(needs: Iterable[Need]) -> None:
    """Calls go first and then the largest primes, since those take longest."""
    distinct: list[Need] = []
    for need in sorted(needs, key=lambda need: (1, -need.spec.p) if isinstance(need, Request) else (0, 0)):
        if need not in distinct:
            distinct.append(need)
    if distinct:
        with process.python_pool(min(available_cores(), len(distinct))) as pool:
            list(pool.map(_meet, distinct))


def _meet(need: Need) -> None:
    if isinstance(need, Request):
        cached_library(need)
    else:
        need()
