"""Reading x86-64 assembly text, ours or the compiler's."""

import re

# The field routines' file in a library's folder.
KERNELS = "src/kernels.S"

# An instruction that multiplies two words into two. imul does so only with a single operand.
WIDENING_PRODUCT = re.compile(
    r"^[ \t]+(?:mulxq?[ \t].*|mulq?[ \t].*|imulq?[ \t]+(?:[^,(\n]|\(.*\))*)$", re.MULTILINE
)

_LABEL = re.compile(r"^([A-Za-z_]\w*):.*$", re.MULTILINE)


def routines(text: str) -> dict[str, str]:
    """The text from each label that is not local up to the next."""
    _, *pieces = _LABEL.split(text)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))
