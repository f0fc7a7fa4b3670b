"""A library to measure, and work that can be done on any build of it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from veluforge.binding.library import Library
from veluforge.binding.native import Native
from veluforge.binding.opening import open_library
from veluforge.measure.harness import Workload


@dataclass(frozen=True)
class Build:
    """One build of a library, through its Python interface and its C symbols."""

    library: Library
    native: Native


# Makes the same work on any build, so that it can be both timed and counted.
Job = Callable[[Build], Workload]


def opened(directory: Path) -> Build:
    return Build(open_library(directory), Native(directory))
