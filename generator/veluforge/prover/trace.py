"""What a routine computes, as straight-line operations on integers, with no word of any processor.

An instruction model writes a trace and the algebra reads it. Operation k yields the values 2k + 1 and
2k + 2, of which only a `Split` uses the second. Value 0 is the constant one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

ONE = 0


class ProofError(Exception):
    """The routine is wrong, or right for a reason that the prover cannot find."""


@dataclass(frozen=True, slots=True)
class Value:
    """An integer that depends on the routine's inputs."""

    index: int


Number = int | Value
# A polynomial of degree two at most: each term is a coefficient and the indices of two values.
Terms = tuple[tuple[int, int, int], ...]
Product = tuple[int, Number] | tuple[int, Number, Number]


@dataclass(frozen=True, slots=True)
class Input:
    """Any integer from `least` to `most`."""

    least: int
    most: int


@dataclass(frozen=True, slots=True)
class Split:
    """low + radix*high = terms, with 0 <= low < |radix|. A negative radix makes `high` a borrow.

    `exact` states that low is zero, which a proved contract must guarantee.
    """

    radix: int
    terms: Terms
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Bitwise:
    kind: Literal["and", "xor"]
    left: Number
    right: Number


@dataclass(frozen=True, slots=True)
class Select:
    bit: Value
    if_set: Number
    if_clear: Number


Operation = Input | Split | Bitwise | Select


@dataclass(frozen=True)
class Congruent:
    """The claim that `terms` is a multiple of `modulus`; with modulus 0, that it is zero."""

    terms: Terms
    modulus: int
    text: str


@dataclass(frozen=True)
class AtMost:
    """The claim that `terms` never exceeds `limit`."""

    terms: Terms
    limit: int
    text: str


Claim = Congruent | AtMost


def polynomial(products: Iterable[Product]) -> Terms:
    """The sum of the products, with known factors multiplied out."""
    terms = []
    constant = 0
    for product in products:
        coefficient, indices = 1, []
        for factor in product:
            if isinstance(factor, Value):
                indices.append(factor.index)
            else:
                coefficient *= factor
        if not indices:
            constant += coefficient
        elif coefficient:
            terms.append((coefficient, indices[0], indices[1] if len(indices) > 1 else ONE))
    if constant:
        terms.append((constant, ONE, ONE))
    return tuple(terms)


def divide(total: int, radix: int) -> tuple[int, int]:
    """The low and high parts of a known total, as `Split` defines them."""
    low = total % abs(radix)
    return low, (total - low) // radix


class Trace:
    """Collects operations, and works out at once those whose operands are known."""

    def __init__(self, word_bits: int = 64) -> None:
        self.radix = 1 << word_bits
        self.operations: list[Operation] = []

    def input(self, least: int, most: int) -> Value:
        return self._append(Input(least, most))

    def split(self, radix: int, *products: Product, exact: bool = False) -> tuple[Number, Number]:
        terms = polynomial(products)
        if all(first == ONE for _, first, _ in terms):
            return divide(sum(coefficient for coefficient, _, _ in terms), radix)
        low = self._append(Split(radix, terms, exact))
        return low, Value(low.index + 1)

    def bitwise(self, kind: Literal["and", "xor"], left: Number, right: Number) -> Number:
        if isinstance(left, int) and isinstance(right, int):
            return left & right if kind == "and" else left ^ right
        return self._append(Bitwise(kind, left, right))

    def select(self, bit: Value, if_set: Number, if_clear: Number) -> Number:
        return self._append(Select(bit, if_set, if_clear))

    def words(self, number: Number, count: int) -> list[Number]:
        """The lowest words of a number, in two's complement if it is negative."""
        words = []
        for _ in range(count):
            word, number = self.split(self.radix, (1, number))
            words.append(word)
        return words

    def weighted(self, words: Sequence[Number], factor: int = 1) -> list[tuple[int, Number]]:
        """The products that sum to `factor` times the number with these words."""
        return [(factor * self.radix**place, word) for place, word in enumerate(words)]

    def join(self, words: Sequence[Number]) -> Number:
        """The number with these words."""
        return self.split(self.radix ** len(words), *self.weighted(words))[0]

    def _append(self, operation: Operation) -> Value:
        self.operations.append(operation)
        return Value(2 * len(self.operations) - 1)
