"""A key space, and the bytes of its private keys."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from veluforge.keyspace.rules import rule_named

if TYPE_CHECKING:
    from random import Random

_LARGEST_BYTE_BOUND = 127


@dataclass(frozen=True)
class KeySpace:
    """The exponents e that a private key may have. With m the bound, the rules are:

    symmetric: -m <= e <= m; nonnegative: 0 <= e <= m; parity: -m <= e <= m and e = m mod 2;
    batch: the |e| of a batch sum to m at most; range: -n <= e <= m, where n is the negative bound;
    deterministic: -1 <= e <= 1, and at most m of a batch are not 0.
    """

    name: str
    rule: str
    bounds: tuple[int, ...]  # for each degree, the greatest e
    negative_bounds: tuple[int, ...]  # for each degree, if the rule is range
    batch_sizes: tuple[int, ...]  # all 1 unless the rule is batch or deterministic
    batch_bounds: tuple[int, ...]
    bits: float  # log2 of the number of keys


def stored_key_space(stored: Mapping[str, Any] | None) -> KeySpace | None:
    """From its fields as a manifest has them."""
    if stored is None:
        return None
    fields: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in stored.items()}
    return KeySpace(**fields)


def key_count(space: KeySpace) -> int:
    return math.prod(rule_named(space.rule).keys(*batch) for batch in _batches(space))


def backward_bounds(space: KeySpace) -> list[int]:
    """For each degree, the most steps in the negative direction."""
    rule, negative = rule_named(space.rule), space.negative_bounds or space.bounds
    return [-rule.exponents(*bounds)[0] for bounds in zip(space.bounds, negative, strict=True)]


def exponent_lengths(space: KeySpace) -> list[int]:
    """In bytes, for each degree."""
    pairs = zip(space.bounds, backward_bounds(space), strict=True)
    return [2 if max(pair) > _LARGEST_BYTE_BOUND else 1 for pair in pairs]


def read_exponents(space: KeySpace, private_key: bytes) -> list[int]:
    lengths = exponent_lengths(space)
    return [
        int.from_bytes(private_key[end - length : end], "little", signed=True)
        for length, end in zip(lengths, accumulate(lengths), strict=True)
    ]


def draw_exponents(space: KeySpace, rng: "Random") -> list[int]:
    """For measurements only: neither secret nor quite uniform."""
    return [exponent for batch in _batches(space) for exponent in rule_named(space.rule).draw(rng, *batch)]


def broken_limits(space: KeySpace, degrees: Sequence[int], exponents: Sequence[int]) -> Iterator[str]:
    for (width, *bounds), end in zip(_batches(space), accumulate(space.batch_sizes), strict=True):
        own = slice(end - width, end)
        if limit := rule_named(space.rule).broken_limit(degrees[own], exponents[own], *bounds):
            yield limit


def _batches(space: KeySpace) -> Iterator[tuple[int, int, int]]:
    """The width, bound and negative bound of each."""
    return zip(
        space.batch_sizes, space.batch_bounds, space.negative_bounds or space.batch_bounds, strict=True
    )
