"""Hearing from a C call how far it is."""

import ctypes
from collections.abc import Callable
from typing import Any

from veluforge.binding.native import Native
from veluforge.status import Status

_Hook = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint64)


def run_with_progress(
    native: Native, call: Callable[[Any], int], products: float, listener: Callable[[int, int], None]
) -> Status:
    """As `native.run`. The listener gets (done, total) on the call's thread; if it raises, so does this."""
    failures: list[BaseException] = []

    def listened(context: Any) -> int:
        cancelled = _Hook(context.contents.progress) if context.contents.progress else None

        def hook(user: int, done: int, total: int) -> int:
            try:
                listener(done, total)
            except BaseException as failure:  # it cannot pass through C
                failures.append(failure)
            return bool(failures or (cancelled and cancelled(user, done, total)))

        held = _Hook(hook)
        context.contents.progress = ctypes.cast(held, ctypes.c_void_p)
        return call(context)

    status = native.run(listened, products)
    if failures:
        raise failures[0]
    return status
