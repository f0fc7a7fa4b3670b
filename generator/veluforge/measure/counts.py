"""Reading the log that a library of the counted flavour keeps; see runtime/base/checks.h."""

import ctypes
from dataclasses import asdict, dataclass, fields, replace
from itertools import groupby

from veluforge.library.cache import cached_library
from veluforge.library.request import Request
from veluforge.measure.builds import Job, opened
from veluforge.measure.harness import Workload

_LOGGED_TASKS = 65536


@dataclass(frozen=True)
class Counts:
    """Operations in F_p. `inv` and `legendre` are those by divsteps; a power counts as its products."""

    mul: int
    sqr: int
    add: int
    acc_mul: int
    acc_add: int
    acc_reduce: int
    inv: int
    legendre: int

    @property
    def products(self) -> int:
        """Of two elements, reduced or not. Transforms work on words, and are not counted."""
        return self.mul + self.sqr + self.acc_mul

    def to_json(self) -> dict[str, int]:
        return {"products": self.products, **asdict(self)}


class _Task(ctypes.Structure):
    _fields_ = (("phase", ctypes.c_uint64), ("nanoseconds", ctypes.c_uint64))


class _Log(ctypes.Structure):
    _fields_ = (
        *((counter.name, ctypes.c_uint64) for counter in fields(Counts)),
        ("phases", ctypes.c_uint64),
        ("tasks", ctypes.c_uint64),
        ("task", _Task * _LOGGED_TASKS),
    )


class Counter:
    """The counted twin of a requested library. Workloads to be counted are made on its `native`."""

    def __init__(self, request: Request) -> None:
        self.build = opened(cached_library(replace(request, flavour="counted")))
        self.native = self.build.native
        self._log = _Log.in_dll(self.native.dll, f"{self.native.manifest.prefix}_operations")

    def count(self, workload: Workload) -> Counts:
        self._run(workload)
        return Counts(*(getattr(self._log, counter.name) for counter in fields(Counts)))

    def count_job(self, job: Job) -> Counts:
        return self.count(job(self.build))

    def task_times(self, workload: Workload) -> tuple[list[list[float]], float]:
        """The nanoseconds of each task, by phase, and the ticks of the whole. All run on one thread."""
        elapsed = self._run(workload)
        phases = groupby(self._log.task[: self._log.tasks], key=lambda task: task.phase)
        return [[task.nanoseconds for task in tasks] for _, tasks in phases], elapsed

    def _run(self, workload: Workload) -> float:
        ctypes.memset(ctypes.byref(self._log), 0, _Log.task.offset)
        return workload(1)
