"""From the key spaces that a spec gives to checked ones."""

import math
from dataclasses import replace

from veluforge.errors import SpecError
from veluforge.keyspace.rules import GREATEST_BOUND, rule_named
from veluforge.keyspace.space import KeySpace, key_count
from veluforge.spec import KeySpaceSpec
from veluforge.spec.integers import brief


def default_key_space(bits: int, degrees: tuple[int, ...]) -> KeySpace:
    """Symmetric, with the least common bound that gives 2^min(256, bits/2) keys."""
    squared_size = 1 << min(512, bits)
    enough = (m for m in range(1, GREATEST_BOUND) if (2 * m + 1) ** (2 * len(degrees)) >= squared_size)
    return make_key_space(KeySpaceSpec("default", bounds=next(enough, GREATEST_BOUND)), degrees)


def make_key_space(given: KeySpaceSpec, degrees: tuple[int, ...]) -> KeySpace:
    rule = rule_named(given.rule)
    try:
        sizes, bounds = _batches(given, degrees)
        negative = (
            _per_degree("negative_bounds", given.negative_bounds, degrees) if rule.has_negative_bounds else ()
        )
        _check_bounds(bounds + negative)
    except SpecError as error:
        raise SpecError(f"key space {given.name}: {error}") from None
    by_degree = tuple(
        rule.exponents(m)[-1] for width, m in zip(sizes, bounds, strict=True) for _ in range(width)
    )
    space = KeySpace(given.name, given.rule, by_degree, negative, sizes, bounds, bits=0)
    return replace(space, bits=math.log2(key_count(space)))


def _batches(given: KeySpaceSpec, degrees: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    rule = rule_named(given.rule)
    if rule.has_batches:
        sizes, bounds = given.batch_sizes or (), given.batch_bounds or ()
        if any(size < 1 for size in sizes):
            raise SpecError("every batch needs a size of 1 or more")
        if sum(sizes) != len(degrees):
            raise SpecError(f"batch_sizes sum to {brief(sum(sizes))}, but {_count(degrees)}")
        if len(bounds) != len(sizes):
            raise SpecError(f"there are {len(sizes)} batch_sizes but {len(bounds)} batch_bounds")
        if degrees[0] == 2 and sizes[0] != 1:
            raise SpecError("degree 2 needs a batch of its own; start batch_sizes with 1")
        for size, bound in zip(sizes, bounds, strict=True):
            if rule.is_deterministic and bound > size:
                raise SpecError(
                    f"a batch of size {size} has the bound {brief(bound)}, but the deterministic rule "
                    "uses each degree once at most"
                )
        return sizes, bounds
    return (1,) * len(degrees), _per_degree("bounds", given.bounds, degrees)


def _per_degree(key: str, given: int | tuple[int, ...] | None, degrees: tuple[int, ...]) -> tuple[int, ...]:
    bounds = (given,) * len(degrees) if isinstance(given, int) else given or ()
    if len(bounds) != len(degrees):
        raise SpecError(f"{key} has {len(bounds)} entries, but {_count(degrees)}")
    return bounds


def _count(degrees: tuple[int, ...]) -> str:
    return f"there are {len(degrees)} degrees, from {degrees[0]} to {degrees[-1]}"


def _check_bounds(bounds: tuple[int, ...]) -> None:
    for bound in bounds:
        if not 0 <= bound <= GREATEST_BOUND:
            raise SpecError(f"a bound is {brief(bound)}; bounds run from 0 to {GREATEST_BOUND}")
    if not any(bounds):
        raise SpecError("every bound is 0, which leaves a single key")
