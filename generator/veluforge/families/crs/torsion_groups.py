"""The groups over F_(p^d) that torsion steps take their kernels from, as runtime/crs/extension.h has them."""

from collections import defaultdict
from dataclasses import dataclass

import gmpy2
from sympy.ntheory import primefactors

from veluforge.families.crs.plan import Direction, WalkPlan, group_order, shares_group
from veluforge.parameters import Parameters

_ORBIT_GENERATORS = range(2, 32)


@dataclass(frozen=True)
class Member:
    degree: int
    position: int
    direction: int  # 0 for positive exponents
    power: int  # of the degree in the group's order
    other: int  # the other eigenvalue, if its part must be projected away; else 0
    orbit_generator: int  # 0 where √élu is cheaper than norms


@dataclass(frozen=True)
class Group:
    extension: int
    side: int
    members: tuple[Member, ...]
    cofactor: int


def make_groups(parameters: Parameters, walk: WalkPlan) -> list[Group]:
    """A projection could kill another degree's part, so a direction that needs one has a group to itself."""
    assert parameters.trace is not None
    gathered: dict[tuple[int, int, int, int], list[tuple[int, int, Direction]]] = defaultdict(list)
    for position, pair in enumerate(walk.directions):
        for sign, way in enumerate(pair):
            if way.extension:
                side = 1 if pow(way.eigenvalue, way.extension, way.degree) == 1 else -1
                alone = shares_group(way.degree, way.eigenvalue, way.other, way.extension)
                gathered[way.extension, side, alone * way.degree, alone * sign].append((position, sign, way))
    groups = []
    for (extension, side, projected, _), ways in sorted(gathered.items()):
        cofactor, members = group_order(parameters.p, parameters.trace, extension, side), []
        for position, sign, way in ways:
            cofactor, power = map(int, gmpy2.remove(cofactor, way.degree))
            generator = _orbit_generator(walk, way.degree, extension)
            members.append(
                Member(way.degree, position, sign, power, way.other if projected else 0, generator)
            )
        groups.append(Group(extension, side, tuple(members), cofactor))
    return groups


def _orbit_generator(walk: WalkPlan, degree: int, extension: int) -> int:
    """The eigenvalue and −1 generate the units of order dividing 2d. This generates the quotient by them."""
    factors = primefactors(degree // 2 // extension)
    for g in _ORBIT_GENERATORS:
        if g % degree and all(pow(g, (degree - 1) // factor, degree) != 1 for factor in factors):
            return g if walk.model.by_norms(degree, extension, g) < walk.model.by_velu(degree) else 0
    return 0
