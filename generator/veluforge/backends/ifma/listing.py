"""The `ifma` back end's assembly: the AVX-512 routines of ifma_kernels.h."""

from veluforge.backends.assembly.outline import file_text
from veluforge.backends.ifma import lanes, wide
from veluforge.backends.ifma.code import Constants
from veluforge.backends.ifma.radix import Radix52
from veluforge.backends.x86.routine import PREAMBLE


def ifma_assembly(prefix: str, p: int) -> str:
    """The text of a .S file."""
    radix, constants = Radix52(p), Constants()
    routines = lanes.routines(f"{prefix}_lanes", radix, constants)
    if radix.has_wide:
        routines += wide.routines(f"{prefix}_wide", radix, constants)
    return file_text(
        f"The vector kernels of {prefix} for AVX-512F and IFMA. ifma_kernels.h has their contracts.",
        (routine.name for routine in routines),
        PREAMBLE,
        [routine.text() for routine in routines],
        constants.text(f"{prefix}_lanes_constants"),
    )
