"""The field family: fields and single isogenies, for any prime that no other family claims."""

from typing import TYPE_CHECKING

from veluforge.registry.families import Family

if TYPE_CHECKING:
    from veluforge.parameters import Factorisation, Parameters


class _Field(Family):
    name = "field"

    def claims(self, p: int, p_plus_1: "Factorisation") -> bool:
        return True

    def why_no_action(self, parameters: "Parameters") -> str:
        if parameters.p % 4 == 1:
            return (
                'csidh and csurf need p = 3 mod 4; for ordinary curves, give family = "crs" and a start curve'
            )
        if parameters.p_plus_1.odd_primes:
            return 'the field family has none; family = "csidh" gives one with the odd factors of p + 1'
        return "no odd factor of p + 1 was found to serve as a degree"


FIELD = _Field()
