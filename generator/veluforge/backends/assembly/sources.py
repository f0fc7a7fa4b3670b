"""The assembly kernels, by processor."""

from veluforge.backends.aarch64 import listing as aarch64
from veluforge.backends.x86 import listing as x86


def assembly_kernels(architecture: str, prefix: str, p: int, karatsuba_limbs: int) -> str:
    generate = aarch64.kernel_assembly if architecture == "aarch64" else x86.kernel_assembly
    return generate(prefix, p, karatsuba_limbs)
