"""The size of a field element, which every back end shares."""

# Unless tuned, the assembly splits products of this many limbs and more.
KARATSUBA_LIMBS = 28


def limb_count(p: int) -> int:
    return (p.bit_length() + 63) // 64
