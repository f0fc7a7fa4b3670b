"""How large an extension F_(p^d) a library can work in."""

_MAX_EXTENSION = 50
# Elements of F_(p^d) lie on the stack. There is a unit for each of these sizes.
_ELEMENT_BYTES = (1024, 4096)


def extension_capacities(limbs: int) -> list[int]:
    """The greatest d of each unit, ascending."""
    return sorted({max(2, min(_MAX_EXTENSION, n // (8 * limbs))) for n in _ELEMENT_BYTES})
