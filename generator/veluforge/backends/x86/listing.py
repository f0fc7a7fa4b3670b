"""The `asm` back end: x86-64 assembly with mulx, adcx and adox for the kernels of kernels.h."""

from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.assembly.outline import constants_text, file_text
from veluforge.backends.assembly.sparse import SparseModulus, sparse_form
from veluforge.backends.x86 import in_memory, in_registers, linear
from veluforge.backends.x86.parts import Parts
from veluforge.backends.x86.routine import PREAMBLE, Routine
from veluforge.limbs import KARATSUBA_LIMBS


def sparse_modulus(p: int) -> SparseModulus | None:
    """The sparse form of p, if its reduction is faster than the generic one."""
    form = sparse_form(p)
    if form is None:
        return None
    if in_registers.fits(form):
        pays = form.low == -1 or form.high_limbs <= 1 or form.gap >= 6
    else:
        # A narrow gap means narrow strips, and rules out Karatsuba's method.
        pays = form.gap >= max(4 if form.low == -1 else 8, form.limbs / 16)
    return form if pays else None


def kernel_assembly(
    prefix: str, p: int, karatsuba_limbs: int = KARATSUBA_LIMBS, *, generic: bool = False
) -> str:
    """The text of a .S file. Products of `karatsuba_limbs` limbs and more use Karatsuba's method.

    `generic` ignores the shape of p, to measure what that shape is worth.
    """
    modulus = (None if generic else sparse_modulus(p)) or Modulus(p)
    name, parts = f"{prefix}_kernel", Parts(prefix, modulus, karatsuba_limbs)
    routines = [
        *_products(name, modulus, parts),
        linear.add(f"{name}_add", modulus),
        linear.sub(f"{name}_sub", modulus),
        linear.addsub(f"{name}_addsub", modulus),
        linear.acc_combine(f"{name}_acc_add", modulus, linear.ADD),
        linear.acc_combine(f"{name}_acc_sub", modulus, linear.SUBTRACT),
    ]
    return file_text(
        f"The field kernels of {prefix} for x86-64 with BMI2 and ADX. kernels.h has their contracts.",
        (routine.name for routine in routines),
        PREAMBLE,
        [*(routine.text() for routine in routines), *parts.texts.values()],
        constants_text(prefix, modulus),
    )


def _products(name: str, modulus: Modulus, parts: Parts) -> list[Routine]:
    if in_registers.fits(modulus):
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
