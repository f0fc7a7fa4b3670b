"""The derivation rules of spec format 1. Stored keys depend on them, so they never change."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, pairwise

import gmpy2

from veluforge.errors import InputError, SpecError
from veluforge.families.bsidh.sides import side_factors
from veluforge.families.crs.frobenius import counted_trace
from veluforge.parameters.curves import start_curve
from veluforge.parameters.factoring import Factorisation, factor_neighbours
from veluforge.parameters.key_spaces import KeySpace, default_key_space, make_key_space
from veluforge.spec import Spec, limits
from veluforge.spec.integers import brief, is_probable_prime, primes_between
from veluforge.spec.model import BATCH_RULES
from veluforge.spec.slips import composite_hint
from veluforge.spec.wording import quoted

_FAMILIES_WITH_ACTION = ("csidh", "csurf", "crs")
_CRS_DEGREES_END = 1 << 16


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
    family = spec.family or _family(p, p_plus_1)
    given = spec
    if family == "crs" and spec.trace is None:
        spec = replace(spec, trace=_count_points(spec))
    _check_family(spec, family)
    degrees = _degrees(spec, family, p_plus_1, p_minus_1)
    start_a = start_curve(spec, family)
    if family == "bsidh":
        side_factors(degrees, p_plus_1, p_minus_1)
    return Parameters(
        spec=given,
        name=spec.name,
        prefix=spec.name.lower().replace("-", "_"),
        p=p,
        bits=bits,
        limbs=(bits + 63) // 64,
        family=family,
        degrees=degrees,
        start_a=start_a,
        p_plus_1=p_plus_1,
        p_minus_1=p_minus_1,
        nonresidue=-1 if p % 4 == 3 else next(n for n in count(2) if gmpy2.legendre(n, p) == -1),
        trace=spec.trace,
        key_spaces=_key_spaces(spec, family, degrees),
    )


_is_prime = lru_cache(maxsize=64)(is_probable_prime)


def _family(p: int, p_plus_1: Factorisation) -> str:
    if p % 4 == 3 and math.prod(p_plus_1.odd_primes) ** 2 > p:
        return "csidh" if p % 8 == 3 else "csurf"
    return "field"


def _count_points(spec: Spec) -> int | None:
    a = start_curve(spec, "crs")
    return None if a is None else counted_trace(spec.p, a)


def _check_family(spec: Spec, family: str) -> None:
    p = spec.p
    if family == "csidh" and p % 4 != 3:
        raise SpecError("the csidh family needs p ≡ 3 mod 4, but p ≡ 1 mod 4; leave family out")
    if family == "csurf" and p % 8 != 7:
        raise SpecError(f"the csurf family needs p ≡ 7 mod 8, but p ≡ {p % 8} mod 8; leave family out")
    if family == "bsidh" and p % 4 != 3:
        raise SpecError(
            "the bsidh family needs p ≡ 3 mod 4, as no Montgomery curve over F_p is supersingular otherwise; "
            'say family = "field" for the isogenies alone'
        )
    if family != "crs":
        if spec.trace is not None:
            raise SpecError('trace is for ordinary curves; add family = "crs", or leave trace out')
        return
    if spec.start_a is None or spec.trace is None:
        raise SpecError("the crs family needs start_A, the coefficient of an ordinary curve")
    if spec.trace**2 > 4 * p:
        raise SpecError("trace is beyond Hasse's bound 2√p; give p + 1 - #E(F_p), not the order")
    if spec.trace % p == 0:
        raise SpecError(
            "the start curve or its trace is supersingular, but the crs family needs an ordinary one"
        )


def _degrees(spec: Spec, family: str, p_plus_1: Factorisation, p_minus_1: Factorisation) -> tuple[int, ...]:
    if spec.degrees is not None and spec.degrees_below is not None:
        raise SpecError("give degrees or degrees_below, not both")
    if family == "crs":
        usable, reason = _elkies_primes(spec), "an odd prime modulo which X² - trace·X + p has two roots"
    elif family in ("csidh", "csurf"):
        usable = (2,) * (family == "csurf") + p_plus_1.odd_primes
        reason = "an odd prime factor of p+1 (list those above 2^24 under factors)"
    else:
        usable = tuple(sorted(p_plus_1.odd_primes + p_minus_1.odd_primes))
        reason = "an odd prime factor of p+1 or p-1 (list those above 2^24 under factors)"

    if spec.degrees is None:
        degrees = tuple(d for d in usable if spec.degrees_below is None or d < spec.degrees_below)
    else:
        degrees = spec.degrees
        if unusable := set(degrees).difference(usable):
            raise SpecError(f"degree {brief(min(unusable))} is not {reason}")
        if any(low >= high for low, high in pairwise(degrees)):
            raise SpecError("degrees must ascend without repeats, because bounds and keys follow that order")
    if family == "csurf" and 2 not in degrees:
        raise SpecError('the degrees of csurf start with 2; add it, or say family = "csidh"')
    if family in _FAMILIES_WITH_ACTION and not degrees:
        raise SpecError(f"the {family} family needs at least one degree: {reason}")
    return degrees


def _elkies_primes(spec: Spec) -> tuple[int, ...]:
    if spec.degrees is not None:
        candidates = [d for d in spec.degrees if 2 < d < limits.DEGREE and is_probable_prime(d)]
    elif spec.degrees_below is None:
        raise SpecError("the crs family needs degrees, or degrees_below for all usable ones below a limit")
    elif spec.degrees_below > _CRS_DEGREES_END:
        raise SpecError(
            f"degrees_below is {brief(spec.degrees_below)}; the limit for crs is {_CRS_DEGREES_END}"
        )
    else:
        candidates = primes_between(3, max(spec.degrees_below, 0))
    discriminant = gmpy2.mpz(spec.trace) ** 2 - 4 * spec.p
    return tuple(d for d in candidates if d != spec.p and gmpy2.legendre(discriminant, d) == 1)


def deterministic_obstacle(p: int, family: str) -> str | None:
    """Why the deterministic rule cannot serve. Over a tiny field a curve may have no point seed."""
    if family != "csidh":
        return 'the deterministic rule takes no steps of degree 2; give the spec family = "csidh"'
    return "the deterministic rule needs a prime above 2^32; use the batch rule" if p < 1 << 32 else None


def _key_spaces(spec: Spec, family: str, degrees: tuple[int, ...]) -> tuple[KeySpace, ...]:
    if family not in _FAMILIES_WITH_ACTION:
        if spec.key_spaces:
            raise SpecError(
                f"the {family} family has no group action, and so no keys; "
                "remove key_spaces, or give the family csidh, csurf or crs"
            )
        return ()
    for space in spec.key_spaces:
        if space.rule in (("parity", *BATCH_RULES) if family == "crs" else ("range",)):
            raise SpecError(
                f"key space {space.name}: the {family} family has no {space.rule} rule; use symmetric"
            )
        if space.rule == "deterministic" and (obstacle := deterministic_obstacle(spec.p, family)):
            raise SpecError(f"key space {space.name}: {obstacle}")
    given = tuple(make_key_space(space, degrees) for space in spec.key_spaces)
    return given or (default_key_space(spec.p.bit_length(), degrees),)
