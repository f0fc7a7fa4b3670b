"""How much of each value in a trace matters. This steers the search for a proof and is not trusted."""

import enum
from collections.abc import Sequence

from veluforge.prover.trace import ONE, Bitwise, Claim, Select, Split, Trace, Value


class Use(enum.IntEnum):
    NONE = 0
    RESIDUE = 1  # only added into words whose carries are dropped
    EXACT = 2


def uses(trace: Trace, claims: Sequence[Claim]) -> list[Use]:
    """The use of each value, by index."""
    found = [Use.NONE] * (2 * len(trace.operations) + 1)
    for claim in claims:
        for _, first, second in claim.terms:
            found[first] = found[second] = Use.EXACT
    for position in reversed(range(len(trace.operations))):
        operation = trace.operations[position]
        low, high = found[2 * position + 1 : 2 * position + 3]
        if not low and not high:
            continue
        match operation:
            case Split(radix, terms):
                wraps = not high and abs(radix) == trace.radix
                for _, first, second in terms:
                    use = Use.RESIDUE if wraps and second == ONE else Use.EXACT
                    found[first] = max(found[first], use)
                    found[second] = Use.EXACT
            case Bitwise(_, left, right):
                _mark_exact(found, left, right)
            case Select(bit, if_set, if_clear):
                _mark_exact(found, bit, if_set, if_clear)
    return found


def _mark_exact(found: list[Use], *operands: int | Value) -> None:
    for operand in operands:
        if isinstance(operand, Value):
            found[operand.index] = Use.EXACT
