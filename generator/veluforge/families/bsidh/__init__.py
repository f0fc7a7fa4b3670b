"""The bsidh family: torsion bases over F_p², and the exchange that was broken in 2022."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from veluforge.errors import SpecError
from veluforge.registry.families import Family

if TYPE_CHECKING:
    from veluforge.api.model import Section, Traits
    from veluforge.binding.library import Library
    from veluforge.binding.native import Native
    from veluforge.emit.addition import Addition
    from veluforge.emit.context import Context
    from veluforge.measure.benchmark.protocols import Operation
    from veluforge.measure.benchmark.subject import Subject
    from veluforge.measure.builds import Build
    from veluforge.parameters import Factorisation, Parameters
    from veluforge.plan.planner import Plan
    from veluforge.spec import Spec
    from veluforge.tuning.findings import Yardstick


class _Bsidh(Family):
    name, has_supersingular_start = "bsidh", True
    caution = "B-SIDH was broken in 2022; the bsidh family is for benchmarks and research, not for secrets"

    def checked(self, spec: "Spec") -> "Spec":
        if spec.p % 4 != 3:
            raise SpecError(
                "the bsidh family needs p ≡ 3 mod 4, as no Montgomery curve over F_p is supersingular "
                'otherwise; say family = "field" for the isogenies alone'
            )
        return super().checked(spec)

    def check_degrees(
        self, degrees: tuple[int, ...], p_plus_1: "Factorisation", p_minus_1: "Factorisation"
    ) -> None:
        from veluforge.families.bsidh.sides import side_factors

        side_factors(degrees, p_plus_1, p_minus_1)

    def check_start(self, spec: "Spec", a: int) -> None:
        from veluforge.parameters.curves import require_supersingular

        require_supersingular(spec.p, a, self.name)

    def why_no_action(self, parameters: "Parameters") -> str:
        return "B-SIDH walks over F_p^2, where no class group acts"

    def api_sections(self, traits: "Traits") -> list["Section"]:
        from veluforge.families.bsidh.api import sections

        return sections(traits)

    def addition(self, context: "Context") -> "Addition":
        from veluforge.families.bsidh.sources import addition

        return addition(context)

    def library_class(self) -> type["Library"]:
        from veluforge.families.bsidh.binding import BsidhLibrary

        return BsidhLibrary

    def agreements(self, library: "Library") -> dict[str, Callable[[Any], object]]:
        return {"the torsion bases": lambda lib: (lib.side("p+1"), lib.side("p-1"))}

    def yardstick(self, plan: "Plan", native: "Native") -> "Yardstick":
        from veluforge.measure.workloads import ladder

        bits = 64
        return ladder(native, self.isogeny_field, bits), 12 * (bits - 1)

    def headlines(self, build: "Build") -> Iterator[tuple[str, "Operation"]]:
        return self._key_generations()

    def operations(self, subject: "Subject") -> Iterator[tuple[str, "Operation"]]:
        return self._key_generations()

    def _key_generations(self) -> Iterator[tuple[str, "Operation"]]:
        def keygen(side: str, library: Any) -> object:
            return library.bsidh_keygen(side)

        for side in ("p-1", "p+1"):
            yield f"B-SIDH (broken in 2022), {side} side, three points", partial(keygen, side)


BSIDH = _Bsidh()
