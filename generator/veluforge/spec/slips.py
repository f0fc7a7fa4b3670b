"""Guesses at what was meant when an expression is not the prime that its author had in mind."""

import re
from collections.abc import Iterator
from itertools import islice, product

from veluforge.errors import SpecError
from veluforge.spec.expression import Evaluator
from veluforge.spec.integers import is_probable_prime
from veluforge.spec.tokens import normalise

_LITERAL = re.compile(r"(?<![\w^{])(\d{3,9})(?![\w^])", re.ASCII)
_MOST_TRIES = 64
_MOST_BITS = 4200
_PDF = "text copied from a PDF loses its exponents"


def composite_hint(p: int, expression: str) -> str:
    """What to try when `p`, written as `expression`, is not prime."""
    text = normalise(expression).strip()
    if restored := _restore_exponents(text):
        return f"{_PDF}: did you mean {restored}?"
    if p.bit_length() > 32:  # a small number has a prime next to it by chance
        written_as_sum = re.search(r"([-+])\s*+1\W*+$", text)
        if p % 2 == 0 and is_probable_prime(p - 1):
            return "p - 1 is prime: is a final -1 missing?"
        if p % 2 == 0 and is_probable_prime(p + 1):
            return "p + 1 is prime: is a final +1 missing?"
        if written_as_sum and is_probable_prime(p + (2 if written_as_sum[1] == "-" else -2)):
            return "it is prime with the other sign before the final 1"
    if not _has_powers(text) and (flat := re.search(r"(?<!\w)2([1-9]\d{1,3})(?!\w)", text)):
        return f"{_PDF}: should {flat[0]} be 2^{flat[1]}?"
    return "check its digits, factors and exponents against the source"


def refuse_lost_exponent(p: int, expression: str) -> None:
    """Refuse 5·2248−1: it happens to be prime, but so is 5·2^248−1."""
    if p.bit_length() > 64:
        return
    text = normalise(expression).strip()
    if _has_powers(text) or not re.search(r"[-+]", text):
        return
    # Toy primes are written as products of primes, so only a composite factor is suspect.
    suspects = [digits for digits in _LITERAL.findall(text) if digits[0] == "2" and len(digits) > 3]
    if all(is_probable_prime(int(digits)) for digits in suspects) or not is_probable_prime(p):
        return
    if restored := _restore_exponents(text):
        raise SpecError(
            f"the expression is ambiguous, because {_PDF}: write {restored} if you mean that prime, "
            f"or {p} if you mean the small one"
        )


def _has_powers(text: str) -> bool:
    return "^" in text or "**" in text


def _restore_exponents(text: str) -> str | None:
    """`text` with carets put back so that it is a large prime, if there is such a way."""
    if _has_powers(text) or len(text) > 200 or not text.isprintable():
        return None
    parts = _LITERAL.split(text)  # literals are at the odd places
    choices = [[part, *_as_powers(part)] if place % 2 else [part] for place, part in enumerate(parts)]
    evaluator = Evaluator()  # one budget of work for all the readings
    # Reversed, so that the first literal, the likeliest power, varies fastest.
    for reading in islice(product(*reversed(choices)), 1, _MOST_TRIES):
        candidate = "".join(reversed(reading))
        try:
            value = evaluator.evaluate(candidate)
        except SpecError:
            continue
        if isinstance(value, int) and 60 < value.bit_length() <= _MOST_BITS and is_probable_prime(value):
            return candidate
    return None


def _as_powers(digits: str) -> Iterator[str]:
    if digits[0] in "2357" and digits[1] != "0" and len(digits) <= 5:
        yield f"{digits[0]}^{digits[1:]}"
    for cut in range(3, len(digits) - 2):
        if digits[0] == "2" and digits[cut] == "3":
            yield f"2^{digits[1:cut]}*3^{digits[cut + 1 :]}"
