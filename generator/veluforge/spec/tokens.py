"""From pasted text (Python, Sage, LaTeX, a PDF) to tokens."""

import re
import unicodedata
from typing import NamedTuple

from veluforge.errors import SpecError
from veluforge.spec import limits
from veluforge.spec.integers import from_decimal
from veluforge.wording import quoted


class Token(NamedTuple):
    kind: str  # "number", "name", "end", or the symbol in its plain spelling
    text: str
    offset: int  # in the normalised text
    starts_line: bool


_CHARACTERS = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹣", "-")
    | dict.fromkeys("⋅∙•・", "·")
    | dict.fromkeys("✕✖⨯", "×")
    | dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
    | dict.fromkeys("$`~\u2061", " ")
    | {"∗": "*", "\u2062": "×", "ˆ": "^", "÷": "/", "∕": "/", "⁄": "/", "≔": "=", "⋯": "..."}
)
_LATEX = (
    dict.fromkeys(("cdots", "ldots", "dots", "dotsb", "dotsc", "dotsm"), "...")
    | dict.fromkeys(("left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr"), " ")
    | dict.fromkeys(("quad", "qquad", "displaystyle", "allowbreak", *",;:! ()[]"), " ")
    | {"cdot": "·", "times": "×", "ast": "*", "coloneqq": "=", "ell": "l", "\\": "\n", "\n": "\n"}
)
# What a quoted TOML or Python string makes of LaTeX commands.
_UNESCAPED = {"\times": r"\times", "\text": r"\text", "\frac": r"\frac"}
_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | (?P<ellipsis>[*×·]?\s*+(?:\.\s*+\.\s*+\.++)\s*+[*×·]? | [*×]?\s*+(?:·\s*+){3,}+[*×]?)
      | (?P<decimal_point>\d+\.\d+)
      | (?P<number>0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)* | \d+(?:_\d+)*)
      | (?P<times>(?<=[\d)}]) x (?=[\d(]) | (?<=[\d)}][ ]) x (?=[ ]?[\d(]))
      | (?P<name>[A-Za-z_]\w*)
      | (?P<symbol>\*\*|//|<<|:=|\\frac|[-+*/^=;:,.·×()\[\]{}])""",
    re.VERBOSE | re.ASCII,
)
_PLAIN = {"**": "^", "//": "/", ":=": "=", "·": "*", "×": "*", "x": "*"}
# NFKC would make these marks further digits of the number before them.
_MARKED_NUMBER = re.compile(r"\b\d\w*?[₀-₉¼-¾⅐-⅟①-⒛]")


def normalise(text: str) -> str:
    """The same expression without typography: LaTeX commands, dashes, superscripts and comments."""
    if len(text) > limits.TEXT_BYTES:
        raise SpecError(f"the expression has {len(text)} characters; the limit is {limits.TEXT_BYTES}")
    for escaped, command in _UNESCAPED.items():
        text = text.replace(escaped, command)
    text = re.sub("[#＃﹟].*", "", text.replace("\r\n", "\n").translate(_CHARACTERS))
    if not text.isascii():
        if marked := _MARKED_NUMBER.search(text):
            raise SpecError(f"{quoted(marked[0][-20:])} has a subscript or mark that is no digit; remove it")
        # Superscripts go first, because NFKC would flatten them into plain digits.
        text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+", r"^{\g<0>}", text)
        text = unicodedata.normalize("NFKC", text).translate(_CHARACTERS)
    if "\\" in text:
        text = re.sub(r"\\(?:text|math)[a-z]{0,6}\{([^{}]*+)\}", r"\1", text)
        text = re.sub(r"\\(?:begin|end)\{[a-z]++\*?\}|&", " ", text)
        text = re.sub(r"\\([A-Za-z]+|.|\n)", lambda command: _LATEX.get(command[1], command[0]), text)
    if "{" in text:
        text = re.sub(r"\b([A-Za-z]\w*+)(?<=_)\{(\w++)\}", r"\1\2", text).replace("{,}", ",")
    return text


def tokenise(text: str) -> list[Token]:
    """The tokens of a normalised text, with an "end" token last."""
    tokens: list[Token] = []
    offset, starts_line = 0, True
    while offset < len(text):
        match = _TOKEN.match(text, offset)
        if not match:
            raise SpecError(_describe_stray(text, offset))
        kind, word = match.lastgroup or "", match[0]
        if kind == "space":
            starts_line = starts_line or "\n" in word
            offset = match.end()
            continue
        if kind == "decimal_point":
            raise SpecError(f"{quoted(word)} is not an integer; write a product with * or ·")
        if kind in ("symbol", "times"):
            kind = _PLAIN.get(word, word)
        tokens.append(Token(kind, word, offset, starts_line))
        offset, starts_line = offset + len(word), False
    while tokens and tokens[-1].kind in (";", ".", ","):  # the end of a statement or sentence
        tokens.pop()
    return [*tokens, Token("end", "", len(text), True)]


def number_value(token: Token) -> int:
    digits = token.text.replace("_", "")
    is_hex = digits[:2].lower() == "0x"
    if len(digits) * (4 if is_hex else 3) > limits.VALUE_BITS:
        raise SpecError(
            f"a number has {len(digits)} digits; the limit for a prime is {limits.PRIME_BITS} bits"
        )
    return int(digits, 16) if is_hex else from_decimal(digits)


def _describe_stray(text: str, offset: int) -> str:
    rest = text[offset : offset + 30]
    if rest.startswith(("\\prod", "∏", "Π")):
        return "a product sign does not say which primes it covers; write prod(primes(3, 374)) or 3·5···373"
    if command := re.match(r"\\[A-Za-z]+", rest):
        return f"the LaTeX command {command[0]} is not understood; write the prime with * and ^"
    return (
        f"unexpected character {rest[0]!r} at {quoted(rest, 20)}; "
        "an expression has integers, + - * / ^, brackets and functions such as prod and primes"
    )
