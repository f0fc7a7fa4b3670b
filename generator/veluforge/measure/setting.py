"""What every suite is given: a back end's libraries, and the time to spend."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from veluforge.library.cache import cached_library
from veluforge.library.request import Request, make_request
from veluforge.measure.builds import Build, Job, opened
from veluforge.measure.counts import Counter, Counts
from veluforge.measure.harness import Workload, by_processor_time
from veluforge.measure.sampling import Key, Samples, interleave
from veluforge.registry.backends import scalar_backend

_MOST_ROUNDS = 301


@dataclass(frozen=True)
class Setting:
    backend: str
    seconds: float

    def request(self, spec: str) -> Request:
        return make_request(spec, self.backend, tuning=False)

    def ours(self, spec: str) -> Build:
        """Untuned."""
        return opened(cached_library(self.request(spec)))

    def counted_request(self, spec: str) -> Request:
        """Products are counted on scalar code, also when `ifma` is timed."""
        timed = self.request(spec)
        return replace(timed, backend=scalar_backend(timed.backend), flavour="counted")

    def count(self, spec: str, job: Job) -> Counts:
        return Counter(self.counted_request(spec)).count_job(job)

    def measure(
        self, workloads: Mapping[Key, Workload], *, least_rounds: int = 5, threaded: bool = False
    ) -> dict[Key, Samples]:
        """By the wall clock if `threaded`, and else by the processor time that each takes."""
        if not threaded:
            workloads = {key: _by_process_time(each) for key, each in workloads.items()}
        return interleave(workloads, self.seconds, least_rounds, _MOST_ROUNDS)

    def times(self, factor: float) -> Self:
        """With its time scaled."""
        return replace(self, seconds=factor * self.seconds)


def once(workload: Workload) -> float:
    """The ticks of one call on one thread that is too long to repeat."""
    return _by_process_time(workload)(1)


def _by_process_time(workload: Workload) -> Workload:
    """The thread's own clock would miss a long call, which the binding hands to a new thread."""
    return by_processor_time(workload, time.process_time_ns)
