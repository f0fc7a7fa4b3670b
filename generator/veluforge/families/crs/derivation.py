"""The rules of spec format 1 for ordinary curves. Stored keys depend on them, so they never change."""

from dataclasses import replace
from typing import Any

import gmpy2

from veluforge.errors import SpecError
from veluforge.families.crs.frobenius import counted_trace, eigenvalues, order_modulo
from veluforge.parameters import Parameters
from veluforge.parameters.curves import fits_trace, reduced_start
from veluforge.spec import Spec, limits
from veluforge.spec.integers import brief, is_probable_prime, primes_between

_DEGREES_END = 1 << 16


def with_checked_trace(spec: Spec) -> Spec:
    """It is counted if the spec gives none."""
    p, trace = spec.p, spec.trace
    if spec.start_a is None:
        raise SpecError("the crs family needs start_A, the coefficient of an ordinary curve")
    if trace is None:
        trace = counted_trace(p, reduced_start(p, spec.start_a))
    if trace**2 > 4 * p:
        raise SpecError("trace is beyond Hasse's bound 2√p; give p + 1 - #E(F_p), not the order")
    if trace % p == 0:
        raise SpecError(
            "the start curve or its trace is supersingular, but the crs family needs an ordinary one"
        )
    return replace(spec, trace=trace)


def require_trace(spec: Spec, a: int) -> None:
    assert spec.trace is not None
    if not fits_trace(spec.p, a, spec.trace):
        hint = "its sign is wrong" if fits_trace(spec.p, a, -spec.trace) else "it is p + 1 - #E(F_p)"
        raise SpecError(f"trace is not the trace of the curve with this start_A; {hint}")


def elkies_primes(spec: Spec) -> tuple[int, ...]:
    if spec.degrees is not None:
        candidates = [d for d in spec.degrees if 2 < d < limits.DEGREE and is_probable_prime(d)]
    elif spec.degrees_below is None:
        raise SpecError("the crs family needs degrees, or degrees_below for all usable ones below a limit")
    elif spec.degrees_below > _DEGREES_END:
        raise SpecError(f"degrees_below is {brief(spec.degrees_below)}; the limit for crs is {_DEGREES_END}")
    else:
        candidates = primes_between(3, max(spec.degrees_below, 0))
    discriminant = gmpy2.mpz(spec.trace) ** 2 - 4 * spec.p
    return tuple(d for d in candidates if d != spec.p and gmpy2.legendre(discriminant, d) == 1)


def describe_directions(parameters: Parameters) -> list[dict[str, Any]]:
    assert parameters.trace is not None
    pairs = {degree: eigenvalues(parameters.p, parameters.trace, degree) for degree in parameters.degrees}
    return [
        {"degree": degree, "eigenvalues": list(pair), "orders": [order_modulo(v, degree) for v in pair]}
        for degree, pair in pairs.items()
    ]
