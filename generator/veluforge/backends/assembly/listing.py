"""The file of field routines, on any processor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType

from veluforge.backends.assembly.modulus import Modulus
from veluforge.backends.assembly.outline import constants_text, file_text
from veluforge.backends.assembly.parts import PartSet
from veluforge.backends.assembly.routine import BaseRoutine
from veluforge.emit.routines import FIELD_ROUTINES, Contract


@dataclass(frozen=True)
class Emitter:
    """A processor's modules. Each writes the field routines after which it has named a function.

    Those functions take a routine and the modulus, and in `in_memory` the parts too. `in_memory` takes the
    place of `in_registers` unless `in_registers.fits(modulus)`.
    """

    processor: str
    preamble: str
    new_routine: Callable[[str, Contract], BaseRoutine]
    in_registers: ModuleType
    in_memory: ModuleType
    linear: ModuleType

    def text(self, prefix: str, modulus: Modulus, parts: PartSet) -> str:
        if self.in_registers.fits(modulus):
            routines = [*self._written(prefix, self.in_registers, modulus)]
        else:
            routines = [*self._written(prefix, self.in_memory, modulus, parts)]
        routines += self._written(prefix, self.linear, modulus)
        n = modulus.limbs
        return file_text(
            f"The field routines of {prefix} for {self.processor}.",
            f"p has {modulus.p.bit_length()} bits, and R = 2^{64 * n}. Every argument points to 64-bit "
            f"limbs, least significant first. An element has {n} of them. The accumulators t, u and v have "
            f"{2 * n + 1}, in two's complement, and overlap no element.",
            (routine.name for routine in routines),
            self.preamble,
            [*(routine.text() for routine in routines), *parts.texts.values()],
            constants_text(prefix, modulus),
        )

    def _written(self, prefix: str, module: ModuleType, *context: object) -> Iterator[BaseRoutine]:
        for contract in FIELD_ROUTINES:
            if write := getattr(module, contract.name, None):
                code = self.new_routine(f"{prefix}_kernel_{contract.name}", contract)
                write(code, *context)
                yield code
