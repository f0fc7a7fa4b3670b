"""From the bytes of a user's file to its text."""

import math
from collections.abc import Sequence

# Raw bytes do not pass for these: the last two need their byte-order marks.
SELF_EVIDENT = ("utf_8", "utf_16", "utf_32")
ENCODINGS = (*SELF_EVIDENT, "utf_16_le", "utf_16_be", "cp1252")


def decode(data: bytes, encodings: Sequence[str] = ENCODINGS) -> str | None:
    """The text, with \\n for line ends, or None if the bytes are not text."""
    from charset_normalizer import from_bytes  # slow to import, and most specs are not files

    matches = from_bytes(data, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False)
    # The library ranks readings by how much they resemble prose, which formulas and digits do not:
    # its best for 4·3·5·7-1 in UTF-8 is UTF-16. Ours is the one with the largest share of ASCII.
    readings = [str(reading) for match in matches for reading in (match, *match.submatch)]
    text = max(readings, key=_ascii_share, default="\0")
    if not _ascii_share(text):
        return None
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _ascii_share(text: str) -> float:
    if "\0" in text:
        return 0
    return len(text.encode("ascii", "ignore")) / len(text) if text else 1
