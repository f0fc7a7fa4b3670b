"""The built-in specs: one file each in primes/, listed by their `rank`, then by name."""

import math
from functools import cache

from veluforge import resources
from veluforge.spec.document import Table, parse_toml, spec_from_table
from veluforge.spec.model import Spec


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(_stems(), key=lambda name: (_table(name).get("rank", math.inf), name)))


def builtin_named(name: str) -> Spec | None:
    """The built-in of this name, whatever its case and hyphens."""
    wanted = _squeezed(name)
    return next((_spec(stem) for stem in _stems() if _squeezed(stem) == wanted), None)


def builtin_with_prime(p: int) -> Spec | None:
    return next((spec for spec in map(_spec, builtin_names()) if spec.p == p), None)


def _squeezed(name: str) -> str:
    return "".join(
        character for character in name.lower() if character not in "-_‐‑‒–—−" and character.strip()
    )


@cache
def _stems() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in resources.PRIMES.glob("[A-Za-z]*.toml")))


@cache
def _table(name: str) -> Table:
    return parse_toml((resources.PRIMES / f"{name}.toml").read_text(encoding="utf-8-sig"))


@cache
def _spec(name: str) -> Spec:
    return spec_from_table(_table(name))
