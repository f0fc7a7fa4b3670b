"""The clock, and C calls repeated with no Python between them."""

import ctypes
import functools
import hashlib
import itertools
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from veluforge import process
from veluforge.binding.native import require
from veluforge.cpu import host_cpu
from veluforge.emit.jinja import render
from veluforge.errors import ToolError
from veluforge.library import toolchain
from veluforge.library.staging import staging
from veluforge.resources import cache_directory, writing_to_cache

# Does its work this many times, and returns the ticks that all of it took.
Workload = Callable[[int], float]

_MOST_ARGUMENTS = 8


class _NativeCall(ctypes.Structure):
    _fields_ = (
        ("function", ctypes.c_void_p),
        ("argument_count", ctypes.c_size_t),
        ("arguments", ctypes.c_size_t * _MOST_ARGUMENTS),
        ("result", ctypes.c_int),
    )


class Calls:
    """A workload of C calls in order, each a tuple (function, *arguments).

    An argument is an int, None, or a ctypes array or structure, which is passed by address.
    With `checked`, the functions return a library's status, and a failure raises.
    """

    def __init__(self, *calls: tuple[Any, ...], checked: bool = False) -> None:
        self.calls = calls  # keeps the arguments alive
        self._checked = checked
        self._native_calls = (_NativeCall * len(calls))(
            *(
                _NativeCall(
                    ctypes.cast(function, ctypes.c_void_p), len(arguments), tuple(map(_word, arguments))
                )
                for function, *arguments in calls
            )
        )

    def __call__(self, repeats: int) -> float:
        elapsed: int = _harness().veluforge_repeat(self._native_calls, len(self._native_calls), repeats)
        for call in self._native_calls if self._checked else ():
            require(call.result)
        return elapsed

    def stack_bytes(self) -> int:
        """The most stack that one round of the calls uses, with a few words of the harness's own."""
        if not (depth := _harness().veluforge_stack_bytes(self._native_calls, len(self._native_calls))):
            raise ToolError("cannot start the thread that measures the stack")
        return int(depth)


def python_calls(work: Callable[[], object]) -> Workload:
    def repeat(repeats: int) -> float:
        start = ticks()
        for _ in range(repeats):
            work()
        return ticks() - start

    return repeat


def in_turn(workloads: Iterable[Workload]) -> Workload:
    """Each sample comes from the next of these, as when they differ in their keys."""
    turns = itertools.cycle(list(workloads))
    return lambda repeats: next(turns)(repeats)


def by_processor_time(workload: Workload, clock: Callable[[], int] = time.thread_time_ns) -> Workload:
    """Charges the work only while it runs, however busy the machine is, if the clock is fine enough."""

    def repeat(repeats: int) -> float:
        start = clock()
        workload(repeats)
        return max(1, clock() - start) * ticks_per_second() / 1e9

    return repeat if _is_fine(clock) else workload


def ticks() -> int:
    """The time-stamp counter on x86-64, and nanoseconds elsewhere."""
    return int(_harness().veluforge_ticks())


def clock_name() -> str:
    return "rdtsc" if host_cpu().architecture == "x86_64" else "nanoseconds"


@functools.cache
def ticks_per_second() -> float:
    def reading() -> tuple[int, int, float]:
        before, seconds, after = ticks(), time.perf_counter(), ticks()
        return after - before, after, seconds

    # The tightest of a few readings is one that was not interrupted.
    _, first_ticks, first_seconds = min(reading() for _ in range(5))
    time.sleep(0.01)
    _, last_ticks, last_seconds = min(reading() for _ in range(5))
    return (last_ticks - first_ticks) / (last_seconds - first_seconds)


def compiled(files: Mapping[str, str]) -> ctypes.CDLL:
    """The shared object made of these sources and headers. It is compiled once, then comes from the cache."""
    command = [*toolchain.compiler(), "-std=c11", "-O2", "-fPIC", "-shared", "-pthread"]
    key = hashlib.sha256(repr((command, host_cpu().architecture, files)).encode()).hexdigest()[:20]
    path = cache_directory() / "timing" / f"{key}.so"
    if not os.path.exists(path):
        with writing_to_cache("timing") as parent, staging(parent) as folder:
            for name, text in files.items():
                (folder / name).write_text(text)
            units = [name for name in files if not name.endswith(".h")]
            process.run([*command, *units, "-o", path.name], directory=folder)
            os.replace(folder / path.name, path)
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise ToolError(f"cannot load the timing code: {error}; delete that file") from None


@functools.cache
def _harness() -> ctypes.CDLL:
    dll = compiled({"harness.c": render("measure/harness.c.j2", most_arguments=_MOST_ARGUMENTS)})
    dll.veluforge_ticks.restype = dll.veluforge_repeat.restype = ctypes.c_uint64
    dll.veluforge_repeat.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint64)
    dll.veluforge_stack_bytes.restype = ctypes.c_size_t
    dll.veluforge_stack_bytes.argtypes = (ctypes.c_void_p, ctypes.c_size_t)
    return dll


@functools.cache
def _is_fine(clock: Callable[[], int]) -> bool:
    """Some kernels and sandboxes advance a processor clock only every few milliseconds."""
    return len({clock() for _ in range(20)}) > 10


def _word(argument: Any) -> int:
    if argument is None or isinstance(argument, int):
        return argument or 0
    return ctypes.addressof(argument)
