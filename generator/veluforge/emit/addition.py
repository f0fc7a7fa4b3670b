"""What a family of protocols adds to the field and isogeny code that every library has."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Addition:
    # By path. Each .c file is compiled into the library.
    files: Mapping[str, str] = field(default_factory=dict)
    # Those of its .c files that need the back end's vector lanes.
    lane_units: Collection[str] = ()
    # For a field, the sources that its translation unit ends with, to share its copy of the runtime.
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # C functions without arguments, by name, that selftest.c holds and calls.
    self_tests: Mapping[str, str] = field(default_factory=dict)
