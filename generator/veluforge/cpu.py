"""What this machine's processor is and can do."""

import functools
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cpu:
    name: str
    architecture: str
    features: frozenset[str]
    triple: str | None = None  # of another machine, whose features are unknown

    def lack_of(self, features: Mapping[str, str]) -> str | None:
        """`features` has the name in prose of each name in /proc/cpuinfo."""
        missing = [name for feature, name in features.items() if feature not in self.features]
        return f"this CPU does not report {' or '.join(missing)}" if missing else None


@functools.cache
def host_cpu() -> Cpu:
    """The first processor that the kernel lists. Without /proc/cpuinfo it has no known features."""
    try:
        first = Path("/proc/cpuinfo").read_text(errors="replace").split("\n\n")[0]
    except OSError:
        first = ""
    fields = {
        key.strip(): value.strip() for key, _, value in (row.partition(":") for row in first.split("\n"))
    }
    name = fields.get("model name", platform.machine())
    if "cpu family" in fields and "model" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return Cpu(name, platform.machine(), frozenset(fields.get("flags", "").split()))
