"""What is wrong with the keys of a crs spec whose library can still be built and take steps."""

from collections.abc import Iterable

from veluforge.families.crs.class_group import class_group_warning
from veluforge.families.crs.plan import stranded_degrees
from veluforge.parameters import KeySpace, Parameters


def key_warnings(parameters: Parameters, spaces: Iterable[KeySpace]) -> list[str]:
    """Lines of plain ASCII without quotes, which go into C as they are."""
    found = [class_group_warning(parameters)]
    for space in spaces:
        if degrees := stranded_degrees(parameters, space):
            found.append(
                f"key space {space.name} gives no keys: {len(degrees)} of its degrees, from {degrees[0]} on, "
                "are beyond the limits of both methods; leave them out, or give them the bound 0"
            )
    return [warning for warning in found if warning]
