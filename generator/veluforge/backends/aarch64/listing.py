"""The `asm` back end for AArch64: the kernels of kernels.h in base A64 instructions."""

from veluforge.backends.aarch64 import in_memory, in_registers, linear
from veluforge.backends.aarch64.parts import Parts
from veluforge.backends.aarch64.routine import ADDRESS_MACROS, Routine
from veluforge.backends.assembly.hardening import AARCH64_MACROS
from veluforge.backends.assembly.listing import Emitter
from veluforge.backends.assembly.modulus import Modulus
from veluforge.limbs import KARATSUBA_LIMBS

_EMITTER = Emitter("AArch64", ADDRESS_MACROS + AARCH64_MACROS, Routine, in_registers, in_memory, linear)


def field_assembly(prefix: str, p: int, karatsuba_limbs: int = KARATSUBA_LIMBS) -> str:
    """The text of a .S file. Products of `karatsuba_limbs` limbs and more use Karatsuba's method."""
    return _EMITTER.text(prefix, Modulus(p), Parts(prefix, karatsuba_limbs))
