"""The `asm` back end for AArch64: the kernels of kernels.h in base A64 instructions."""

from veluforge.backends.aarch64 import in_memory, in_registers, linear
from veluforge.backends.aarch64.parts import Parts
from veluforge.backends.aarch64.routine import ADD, ADDRESS_MACROS, SUBTRACT, Routine
from veluforge.backends.assembly.hardening import AARCH64_MACROS
from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.assembly.outline import constants_text, file_text
from veluforge.limbs import KARATSUBA_LIMBS


def kernel_assembly(prefix: str, p: int, karatsuba_limbs: int = KARATSUBA_LIMBS) -> str:
    """The text of a .S file. Products of `karatsuba_limbs` limbs and more use Karatsuba's method."""
    modulus, name = Modulus(p), f"{prefix}_kernel"
    parts = Parts(prefix, karatsuba_limbs)
    routines = [
        *_products(name, modulus, parts),
        linear.add(f"{name}_add", modulus),
        linear.sub(f"{name}_sub", modulus),
        linear.addsub(f"{name}_addsub", modulus),
        linear.acc_combine(f"{name}_acc_add", modulus, ADD),
        linear.acc_combine(f"{name}_acc_sub", modulus, SUBTRACT),
    ]
    return file_text(
        f"The field kernels of {prefix} for AArch64. kernels.h has their contracts.",
        (routine.name for routine in routines),
        ADDRESS_MACROS + AARCH64_MACROS,
        [*(routine.text() for routine in routines), *parts.texts.values()],
        constants_text(prefix, modulus),
    )


def _products(name: str, modulus: Modulus, parts: Parts) -> list[Routine]:
    if modulus.limbs <= in_registers.MOST_LIMBS:
        return [
            in_registers.mul(f"{name}_mul", modulus),
            in_registers.sqr(f"{name}_sqr", modulus),
            in_registers.acc_product(f"{name}_acc_mul", modulus, accumulate=False),
            in_registers.acc_product(f"{name}_acc_muladd", modulus, accumulate=True),
            in_registers.acc_reduce(f"{name}_acc_reduce", modulus),
        ]
    return [
        in_memory.montgomery_product(f"{name}_mul", modulus, parts, squaring=False),
        in_memory.montgomery_product(f"{name}_sqr", modulus, parts, squaring=True),
        in_memory.acc_product(f"{name}_acc_mul", modulus, parts, accumulate=False),
        in_memory.acc_product(f"{name}_acc_muladd", modulus, parts, accumulate=True),
        in_memory.acc_reduce(f"{name}_acc_reduce", modulus, parts),
    ]
