"""The template environment. Python decides; templates only print."""

import functools
from collections.abc import Sequence

import jinja2

from veluforge.resources import TEMPLATES


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(**values)


def limb_list(value: int, count: int) -> str:
    """A C initialiser for `value` in `count` 64-bit limbs, least significant first."""
    return initialiser([f"0x{value >> 64 * i & (1 << 64) - 1:016x}" for i in range(count)], 4)


def initialiser(items: Sequence[object], per_line: int = 16) -> str:
    """`items` in braces, wrapped when they do not fit on one line."""
    rows = [", ".join(map(str, items[i : i + per_line])) for i in range(0, len(items), per_line)]
    return "{" + (rows[0] if len(rows) == 1 else "\n    " + ",\n    ".join(rows) + "\n") + "}"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(limbs=limb_list, initialiser=initialiser)
    return environment
