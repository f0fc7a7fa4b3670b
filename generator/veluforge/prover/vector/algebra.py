"""Rewrites a weighted sum of words by the equations of a circuit, latest first.

A carry that the code passes on correctly cancels. What is left is a `Remainder`, whose words are taken as
unrelated to each other: a claim that holds for all their values holds for those that can occur.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from veluforge.prover.vector.circuit import Circuit, Kind, Word

Terms = Iterable[tuple[int, Word]]
# The coefficient of each product of two words, with the lesser word first.
Products = Mapping[tuple[Word, Word], int]


@dataclass(frozen=True)
class Remainder:
    """constant + the sum of weight*x over `terms`, each a weight and a `most` with 0 <= x <= most."""

    constant: int
    terms: list[tuple[int, int]]

    def interval(self) -> tuple[int, int]:
        least = self.constant + sum(weight * most for weight, most in self.terms if weight < 0)
        return least, self.constant + sum(weight * most for weight, most in self.terms if weight > 0)

    def is_multiple_of(self, modulus: int) -> bool:
        return self.constant % modulus == 0 and all(weight % modulus == 0 for weight, _ in self.terms)


class _Agenda:
    """A weighted sum of words, taken apart latest first. Meanwhile only earlier words may be added."""

    def __init__(self, terms: Terms) -> None:
        self._weights: dict[Word, int] = {}
        self._heap: list[int] = []
        for weight, word in terms:
            self.add(weight, word)

    def add(self, weight: int, word: Word) -> None:
        if word in self._weights:
            self._weights[word] += weight
        else:
            self._weights[word] = weight
            heapq.heappush(self._heap, -(word >> 1))

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        """Each operation's position, with the weights of its low and high parts."""
        while self._heap:
            position = -heapq.heappop(self._heap)
            low, high = self._weights.pop(2 * position, 0), self._weights.pop(2 * position + 1, 0)
            if low or high:
                yield position, low, high


def rewrite(circuit: Circuit, terms: Terms, products: Products | None = None, modulus: int = 0) -> Remainder:
    """A remainder equal to the sum of `terms` and `products` or, given an odd modulus, congruent to it."""
    agenda, pairs = _Agenda(terms), dict(products or {})
    constant, left = 0, []
    for position, low, high in agenda:
        kind, x, y = circuit.operations[position]
        if kind is Kind.SUM:
            agenda.add(low, x)
            agenda.add(low, y)
        elif kind is Kind.CONSTANT:
            constant += low * x
        elif kind is Kind.INPUT:
            left.append((low, x))
        else:
            # Take `whole` times the equation low + 2^bits*high = x, or x*y, out of the two parts.
            bits = y if kind is Kind.SPLIT else circuit.digit_bits
            if high == low << bits:
                whole = low
            else:
                if modulus:
                    high += -high * pow(modulus, -1, 1 << bits) % (1 << bits) * modulus
                whole = high >> bits
                low, high = low - whole, high - (whole << bits)
                if low and not (kind is Kind.SPLIT and _is_multiple(circuit, x, bits)):
                    left.append((low, circuit.most[2 * position]))
                if high:
                    left.append((high, circuit.most[2 * position + 1]))
            if kind is Kind.SPLIT:
                agenda.add(whole, x)
            elif x in circuit.known:
                agenda.add(whole * circuit.known[x], y)
            elif y in circuit.known:
                agenda.add(whole * circuit.known[y], x)
            elif total := pairs.pop((x, y), 0) + whole:
                pairs[x, y] = total
    left += ((weight, circuit.most[x] * circuit.most[y]) for (x, y), weight in pairs.items())
    return Remainder(constant, [(weight, most) for weight, most in left if most])


def _is_multiple(circuit: Circuit, word: Word, bits: int) -> bool:
    """Whether 2^bits is seen to divide a word, such as a column that Montgomery's reduction cleared."""
    agenda, modulus, constant = _Agenda([(1, word)]), 1 << bits, 0
    for position, low, high in agenda:
        kind, x, y = circuit.operations[position]
        if high % modulus:
            return False
        if low % modulus == 0:
            continue
        if kind is Kind.SUM:
            agenda.add(low, x)
            agenda.add(low, y)
        elif kind is Kind.CONSTANT:
            constant += low * x
        elif kind is Kind.SPLIT and y >= bits:
            agenda.add(low, x)
        elif kind is Kind.PRODUCT and circuit.digit_bits >= bits and circuit.known.keys() & {x, y}:
            factor, other = (x, y) if x in circuit.known else (y, x)
            agenda.add(low * circuit.known[factor] % modulus, other)
        else:
            return False
    return constant % modulus == 0
