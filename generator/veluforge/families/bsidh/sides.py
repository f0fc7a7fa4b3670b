"""The two sides of the bsidh family."""

from veluforge.api.status import MAX_DEGREE
from veluforge.errors import SpecError
from veluforge.parameters.factoring import Factorisation

Powers = tuple[tuple[int, int], ...]


def side_factors(
    degrees: tuple[int, ...], p_plus_1: Factorisation, p_minus_1: Factorisation
) -> tuple[Powers, Powers]:
    """The prime powers of each side's degree. The 2s all go to the p + 1 side, so the two are coprime."""
    usable = {degree for degree in degrees if degree <= MAX_DEGREE}
    plus = tuple(power for power in p_plus_1.powers if power[0] == 2 or power[0] in usable)
    minus = tuple(power for power in p_minus_1.powers if power[0] in usable)
    if not minus:
        raise SpecError(
            "the bsidh family needs an odd prime factor of p-1, up to 2^30, among its degrees; "
            'list one above 2^24 under factors, or say family = "field"'
        )
    return plus, minus
