"""The derivation rules of spec format 1. Stored keys depend on them, so they never change."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise

import gmpy2

from veluforge.errors import InputError, SpecError
from veluforge.keyspace.rules import rule_named
from veluforge.keyspace.space import KeySpace
from veluforge.limbs import limb_count
from veluforge.parameters.curves import reduced_start
from veluforge.parameters.factoring import Factorisation, factor_neighbours
from veluforge.parameters.key_spaces import default_key_space, make_key_space
from veluforge.registry.families import Family, families, family_named
from veluforge.spec import Spec
from veluforge.spec.integers import brief, is_probable_prime
from veluforge.spec.slips import composite_hint
from veluforge.wording import quoted


@dataclass(frozen=True, repr=False)
class Parameters:
    """Everything mathematical about a spec, checked."""

    spec: Spec
    name: str
    prefix: str  # may be a C keyword, so use it only as prefix_...
    p: int
    bits: int
    limbs: int  # of 64 bits
    family: str
    degrees: tuple[
        int, ...
    ]  # ascending primes below 2^32; with 2 for csurf; may be empty for field and bsidh
    start_a: int | None
    p_plus_1: Factorisation
    p_minus_1: Factorisation
    nonresidue: int  # i^2 in F_p^2
    trace: int | None  # for crs only
    key_spaces: tuple[KeySpace, ...]  # empty if the family has no group action

    def __repr__(self) -> str:
        return f"<Parameters {self.name}, {self.bits} bits, {self.family}>"

    def key_space(self, name: str | None = None) -> KeySpace | None:
        """The key space of this name. Without a name: the first, or None if there is none."""
        if name is None:
            return self.key_spaces[0] if self.key_spaces else None
        for space in self.key_spaces:
            if space.name.lower() == str(name).lower():
                return space
        names = ", ".join(space.name for space in self.key_spaces)
        choices = f"the choices are {names}" if names else f"the {self.family} family has none"
        raise InputError(f"{self.name} has no key space {quoted(str(name))}; {choices}")


def derive(spec: Spec) -> Parameters:
    """Check what `spec` gives and derive the rest. Raises SpecError; no later stage refuses a spec."""
    p, bits = spec.p, spec.p.bit_length()
    if not _is_prime(p):
        shown = f"p = {p}" if bits <= 100 else f"p ({bits} bits)"
        raise SpecError(f"{shown} is not prime; {composite_hint(p, spec.expression)}")
    p_plus_1, p_minus_1 = factor_neighbours(p, spec.factors)
    claiming = (one for one in families() if one.claims(p, p_plus_1))
    family = family_named(spec.family) if spec.family else next(claiming)
    given, spec = spec, family.checked(spec)
    degrees = _degrees(spec, family, p_plus_1, p_minus_1)
    start_a = family.usual_start(p)
    if spec.start_a is not None and spec.start_a != start_a:
        family.check_start(spec, start_a := reduced_start(p, spec.start_a))
    return Parameters(
        spec=given,
        name=spec.name,
        prefix=spec.name.lower().replace("-", "_"),
        p=p,
        bits=bits,
        limbs=limb_count(p),
        family=family.name,
        degrees=degrees,
        start_a=start_a,
        p_plus_1=p_plus_1,
        p_minus_1=p_minus_1,
        nonresidue=-1 if p % 4 == 3 else next(n for n in count(2) if gmpy2.legendre(n, p) == -1),
        trace=spec.trace,
        key_spaces=_key_spaces(spec, family, degrees),
    )


_is_prime = lru_cache(maxsize=64)(is_probable_prime)


def _degrees(
    spec: Spec, family: Family, p_plus_1: Factorisation, p_minus_1: Factorisation
) -> tuple[int, ...]:
    if spec.degrees is not None and spec.degrees_below is not None:
        raise SpecError("give degrees or degrees_below, not both")
    usable, reason = family.usable_degrees(spec, p_plus_1, p_minus_1)
    if spec.degrees is None:
        degrees = tuple(d for d in usable if spec.degrees_below is None or d < spec.degrees_below)
    else:
        degrees = spec.degrees
        if unusable := set(degrees).difference(usable):
            raise SpecError(f"degree {brief(min(unusable))} is not {reason}")
        if any(low >= high for low, high in pairwise(degrees)):
            raise SpecError("degrees must ascend without repeats, because bounds and keys follow that order")
    family.check_degrees(degrees, p_plus_1, p_minus_1)
    if family.key_rules and not degrees:
        raise SpecError(f"the {family.name} family needs at least one degree: {reason}")
    return degrees


def _key_spaces(spec: Spec, family: Family, degrees: tuple[int, ...]) -> tuple[KeySpace, ...]:
    if not family.key_rules:
        if spec.key_spaces:
            *others, last = (one.name for one in families() if one.key_rules)
            raise SpecError(
                f"the {family.name} family has no group action, and so no keys; "
                f"remove key_spaces, or give the family {', '.join(others)} or {last}"
            )
        return ()
    for space in spec.key_spaces:
        if obstacle := family.rule_obstacle(rule_named(space.rule), spec.p):
            raise SpecError(f"key space {space.name}: {obstacle}")
    given = tuple(make_key_space(space, degrees) for space in spec.key_spaces)
    return given or (default_key_space(spec.p.bit_length(), degrees),)
