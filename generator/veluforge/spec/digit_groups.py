"""Telling one number that is wrapped or grouped from several numbers in a row."""

import math
import re
from itertools import groupby

from veluforge.errors import SpecError
from veluforge.spec import limits
from veluforge.spec.integers import from_decimal, is_probable_prime, primes_between
from veluforge.wording import quoted

_LONE_NUMBER = r"(\s*+(?:\w++\s*+:?=)?+\s*+)(0[xX][0-9a-fA-F\s]++|\d[\d\s,]*+)([;.]?\s*+)"
_SHORT_DIGITS = 20  # nobody wraps a number of this length
_LINE_DIGITS = 16  # a piece of this length is a line, and lines may be ragged
_MOST_BITS = 4200  # of a number that is tested for primality


def join_digit_groups(text: str, *, may_be_list: bool = False) -> str:
    """Mend a lone number that is wrapped over lines or printed in groups, and refuse a row of numbers.

    `may_be_list` says that a list would be a right value too, so that 10,100 is ambiguous.
    """
    lone = re.fullmatch(_LONE_NUMBER, text, re.ASCII)
    if not lone:
        return text
    body = re.sub(r"^(0[xX])\s+", r"\1", lone[2]).rstrip(", \t\n")
    groups = body.replace(",", " ").split()
    if len(groups) == 1:
        return text if body == lone[2].rstrip(", \t\n") else lone[1] + body
    if sum(map(len, groups)) * 3 > limits.VALUE_BITS:
        raise SpecError(f"the text has too many digits; the limit for a prime is {limits.PRIME_BITS} bits")
    is_hex = body[:2].lower() == "0x"
    # Only a piece of a number starts with a zero, or has letters without 0x.
    has_fragment = any(not group.isdigit() or (group[0] == "0" and group != "0") for group in groups[1:])
    if _is_laid_out_as_one(body, groups, is_hex, has_fragment) and (
        has_fragment or not (may_be_list or _has_meaning_apart(body, groups, is_hex))
    ):
        return lone[1] + "".join(groups)
    raise SpecError(
        f"no operator between {quoted(groups[0], 20)} and {quoted(groups[1], 20)}: "
        f"{_advice(groups, is_hex, may_be_list)}; for one number, remove the gaps"
    )


def _is_laid_out_as_one(body: str, groups: list[str], is_hex: bool, has_fragment: bool) -> bool:
    sizes = [len(groups[0]) - 2 * is_hex, *map(len, groups[1:])]
    first, *inner, last = sizes
    width, is_long = max(sizes), sum(sizes) > _SHORT_DIGITS
    is_even = all(size == width for size in inner)
    are_lines = min(inner, default=width) >= _LINE_DIGITS
    if is_hex:
        return (is_even and width > 1 and (has_fragment or is_long or "\n" not in body)) or are_lines
    is_thousands = is_even and first <= width == last == 3
    if "," in body:
        return is_thousands and (has_fragment or is_long or not re.search(r"\s", body))
    if is_long:
        return (is_even and width > 2) or are_lines
    return is_thousands and "\n" not in body


def _has_meaning_apart(body: str, groups: list[str], is_hex: bool) -> bool:
    """Whether the groups are primes in a way that the pieces of one number hardly ever are."""
    first, *rest = numbers = _numbers(groups)
    if is_hex and "\n" not in body and {len(group) for group in groups[1:]} in ({4}, {8}):
        return False  # the usual words of hexadecimal
    if is_hex and (_is_prime(first) or len(groups[1]) >= max(len(groups[0]), _LINE_DIGITS)):
        return True
    are_prime = [_is_prime(number) for number in numbers]
    if len(numbers) > 6 and are_prime.count(False) <= 1:
        return True
    if not all(are_prime[1:]):
        return False
    if min(rest) >> 32:  # large primes, under another or under a heading such as their count
        return are_prime[0] or 2 * len(groups[0]) < len(groups[1])
    is_ascending = len(rest) > 1 and rest == sorted(set(rest))
    return is_ascending and (len(rest) > 3 or _is_prime(math.prod(_factors(numbers)) - 1))


def _advice(groups: list[str], is_hex: bool, may_be_list: bool) -> str:
    if may_be_list:
        entries = ", ".join(groups)
        return f"for a list, write [{entries}]" if len(entries) < 100 else "for a list, write [a, b, c]"
    numbers = _numbers(groups)
    if is_hex and _is_prime(numbers[0]):
        return "if the first is the prime, keep only that"
    product = _product_text(_factors(numbers))
    if len(product) > 120:
        product = "prod([a, b, c])"
    return f"if these are the factors of p + 1, write {product} - 1"


def _factors(numbers: list[int]) -> list[int]:
    """The factors of p + 1 that a list stands for. Lists of degrees leave out the 4."""
    return [4, *numbers] if all(number % 2 for number in numbers) else numbers


def _product_text(factors: list[int]) -> str:
    if max(factors) >> 256:
        return "prod([a, b, c])"
    places = {q: place for place, q in enumerate(primes_between(3, 1 << 16))}
    terms = []
    # Along a run of consecutive primes, the place among the primes and that in the list keep step.
    for step, run in groupby(enumerate(factors), lambda at: at[1] in places and (places[at[1]] - at[0],)):
        values = [value for _, value in run]
        is_run = step and len(values) > 12
        terms += [f"prod(primes({values[0]}, {values[-1] + 1}))"] if is_run else list(map(str, values))
    return "*".join(terms)


def _numbers(groups: list[str]) -> list[int]:
    return [
        from_decimal(group) if group.isdigit() else int(group.lower().removeprefix("0x") or "0", 16)
        for group in groups
    ]


def _is_prime(value: int) -> bool:
    return value.bit_length() <= _MOST_BITS and is_probable_prime(value)
