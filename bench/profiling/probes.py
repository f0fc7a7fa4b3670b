"""The Python side of probes.c."""

import ctypes
import functools
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from veluforge.measure.figures import UnavailableError
from veluforge.measure.harness import Calls, Workload, compiled

_PERIOD_NANOSECONDS = 397_000
_MOST_SAMPLES = 1 << 20
_TURNS = 1 << 16
PRODUCTS_IN_A_LOOP = 64 * _TURNS


def sampled_addresses(workload: Workload, seconds: float) -> list[int]:
    """Where the instruction pointer was, at even intervals, while the workload ran over and over."""
    probes, samples = _probes(), (ctypes.c_uint64 * _MOST_SAMPLES)()

    def run() -> int:
        deadline = time.monotonic() + seconds
        if probes.start_sampling(samples, len(samples), _PERIOD_NANOSECONDS):
            raise UnavailableError("the system gives no timer for sampling")
        try:
            workload(1)
            while time.monotonic() < deadline:
                workload(1)
        finally:
            taken: int = probes.stop_sampling()
        return taken

    # On the main thread, the binding would hand a long call to another one.
    with ThreadPoolExecutor(1) as pool:
        return list(samples[: pool.submit(run).result()])


def multiplier(loop: str) -> Workload:
    """The loop `bare_products` or `added_products`."""
    return Calls((_probes()[loop], _TURNS))


@functools.cache
def _probes() -> ctypes.CDLL:
    dll = compiled({"probes.c": Path(__file__).with_suffix(".c").read_text()})
    dll.start_sampling.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_long)
    dll.stop_sampling.restype = ctypes.c_size_t
    return dll
