"""Assembly for AArch64, in base A64 instructions."""

from veluforge.registry.instruction_sets import InstructionSet


class _AArch64(InstructionSet):
    architecture, title = "aarch64", "AArch64"

    def assembly(self, prefix: str, p: int, karatsuba_limbs: int) -> str:
        from veluforge.backends.aarch64.listing import field_assembly

        return field_assembly(prefix, p, karatsuba_limbs)


AARCH64 = _AArch64()
