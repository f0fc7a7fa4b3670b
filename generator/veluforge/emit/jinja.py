"""The template environment. Python decides; templates only print."""

import functools
from collections.abc import Sequence

import jinja2

from veluforge.release import RELEASE
from veluforge.resources import TEMPLATES


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(**values)


def limb_list(value: int, count: int) -> str:
    """A C initialiser for `value` in `count` 64-bit limbs, least significant first."""
    return word_list([value >> 64 * i & (1 << 64) - 1 for i in range(count)])


def word_list(words: Sequence[int]) -> str:
    return initialiser([f"0x{word:016x}" for word in words], 4)


def byte_list(value: int, count: int | None = None) -> str:
    """A C initialiser for `value` in little-endian bytes; by default as few as hold it."""
    return initialiser(
        [f"0x{byte:02x}" for byte in value.to_bytes(count or (value.bit_length() + 7) // 8, "little")]
    )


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
    environment.filters.update(limbs=limb_list, words=word_list, bytes=byte_list, initialiser=initialiser)
    environment.globals["release"] = RELEASE
    return environment
