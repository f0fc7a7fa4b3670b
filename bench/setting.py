"""What every suite is given: our libraries, the peers, and the time to spend."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bench.highctidh import Highctidh
from veluforge.binding.library import Library
from veluforge.binding.native import Native
from veluforge.binding.opening import open_library
from veluforge.library.cache import cached_library
from veluforge.library.request import Request, make_request
from veluforge.measure.counts import Counter, Counts
from veluforge.measure.harness import Workload, by_processor_time
from veluforge.measure.sampling import Key, Samples, interleave

_MOST_ROUNDS = 301


@dataclass(frozen=True)
class Ours:
    """One build of a library, through its Python interface and its C symbols."""

    library: Library
    native: Native


# Makes the same work on any build, so that it can be both timed and counted.
Job = Callable[[Ours], Workload]


@dataclass(frozen=True)
class Setting:
    backend: str
    seconds: float
    highctidh_folder: Path | None = None

    def request(self, spec: str) -> Request:
        return make_request(spec, self.backend, tuning=False)

    def ours(self, spec: str) -> Ours:
        """Untuned."""
        return opened(cached_library(self.request(spec)))

    def counted_request(self, spec: str) -> Request:
        """Products are counted on scalar code, also when `ifma` is timed."""
        backend = "asm" if self.backend == "ifma" else self.backend
        return make_request(spec, backend, tuning=False, flavour="counted")

    def count(self, spec: str, job: Job) -> Counts:
        counter = Counter(self.counted_request(spec))
        return counter.count(job(opened(counter.native.directory)))

    def highctidh(self, size: int) -> Highctidh:
        return _highctidh(size, self.highctidh_folder)

    def measure(
        self, workloads: Mapping[Key, Workload], *, least_rounds: int = 5, threaded: bool = False
    ) -> dict[Key, Samples]:
        """By the wall clock if `threaded`, and else by the processor time that each takes."""
        if not threaded:
            workloads = {key: _by_process_time(each) for key, each in workloads.items()}
        return interleave(workloads, self.seconds, least_rounds, _MOST_ROUNDS)

    def times(self, factor: float) -> "Setting":
        """With its time scaled."""
        return replace(self, seconds=factor * self.seconds)


def once(workload: Workload) -> float:
    """The ticks of one call on one thread that is too long to repeat."""
    return _by_process_time(workload)(1)


def opened(directory: Path) -> Ours:
    return Ours(open_library(directory), Native(directory))


def _by_process_time(workload: Workload) -> Workload:
    """The thread's own clock would miss a long call, which the binding hands to a new thread."""
    return by_processor_time(workload, time.process_time_ns)


_highctidh = cache(Highctidh)
