"""What this machine's processor is and can do."""

import functools
import platform
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cpu:
    name: str
    architecture: str
    features: frozenset[str]

    def lack_for_assembly(self) -> str | None:
        """Why the x86-64 assembly cannot run here, or None if it can."""
        return self._lack({"bmi2": "BMI2", "adx": "ADX"})

    def lack_for_asm_backend(self) -> str | None:
        """The same for the assembly of this machine's own architecture."""
        return None if self.architecture == "aarch64" else self.lack_for_assembly()

    def lack_for_ifma(self) -> str | None:
        """The same for the vector assembly. Linux lists these features only if it saves their registers."""
        return self.lack_for_assembly() or self._lack({"avx512f": "AVX-512F", "avx512ifma": "AVX-512 IFMA"})

    def _lack(self, names: dict[str, str]) -> str | None:
        if self.architecture != "x86_64":
            return f"this machine is {self.architecture}, not x86-64"
        missing = [name for feature, name in names.items() if feature not in self.features]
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
