"""The built-in specs: one file each in primes/, listed by their `rank`, then by name."""

import math
from functools import cache

from veluforge import resources
from veluforge.spec.document import Table, parse_toml, spec_from_table
from veluforge.spec.model import Spec

# A bare prime keeps the name, prefix and keys that it had in the first release, so this never grows.
_CLAIMING = frozenset(
    """bsidh-256 crs-500 csidh-1024 csidh-512 csurf-511 csurf-512 ctidh-1024 ctidh-2048 ctidh-512
    dctidh-194 p1792 sqale-2048 sqale-4096 sqale-9216 sqisign-r1-level1 sqisign-r1-level5
    toy-bsidh-37 toy-crs-32 toy-csidh-128 toy-csidh-419 toy-csidh-64 toy-csurf-54 toy-csurf-839
    toy-dctidh-130""".split()  # noqa: SIM905
)


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(_stems(), key=lambda name: (_table(name).get("rank", math.inf), name)))


def builtin_named(name: str) -> Spec | None:
    """The built-in of this name, whatever its case and hyphens."""
    wanted = _squeezed(name)
    return next((_spec(stem) for stem in _stems() if _squeezed(stem) == wanted), None)


def builtin_with_prime(p: int) -> Spec | None:
    """The built-in that a bare prime stands for."""
    specs = (_spec(name) for name in builtin_names() if name in _CLAIMING)
    return next((spec for spec in specs if spec.p == p), None)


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
