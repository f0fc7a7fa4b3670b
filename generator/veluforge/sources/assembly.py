"""The assembly kernels, by processor."""

from veluforge.programs import aarch64, x86


def assembly_kernels(architecture: str, prefix: str, p: int, karatsuba_limbs: int) -> str:
    generate = aarch64.kernel_assembly if architecture == "aarch64" else x86.kernel_assembly
    return generate(prefix, p, karatsuba_limbs)
