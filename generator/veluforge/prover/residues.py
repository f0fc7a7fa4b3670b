"""Finds the limbs that Montgomery reduction makes zero, by divisibility.

Here a word is defined by its sum and its carry, the other way round from `System`, so that coefficients stay
whole. The carry out of a zero word is its sum divided by the radix.
"""

import heapq

from veluforge.prover.system import Monomial, Polynomial
from veluforge.prover.trace import ONE

# How many zero words one argument may pass through: a reduction may find several multipliers at once.
_MOST_DIVISIONS = 3


class Residues:
    def __init__(self, radix: int) -> None:
        self._radix = radix
        self._forms: dict[int, tuple[Polynomial, int]] = {}

    def copy(self) -> "Residues":
        other = Residues(self._radix)
        other._forms = self._forms.copy()
        return other

    def record(self, variable: int, form: Polynomial, divisor: int = 1) -> None:
        """Note that `variable` equals form/divisor, a form in earlier variables and its own carry."""
        self._forms[variable] = form, divisor

    def vanishes(self, polynomial: Polynomial) -> bool:
        """True only if the polynomial is always a multiple of the radix."""
        scale = self._radix**_MOST_DIVISIONS
        modulus = scale * self._radix
        terms = {monomial: coefficient * scale for monomial, coefficient in polynomial.items()}
        queue = [(self._rank(monomial), monomial) for monomial in terms]
        heapq.heapify(queue)
        while queue:
            _, (first, second) = heapq.heappop(queue)
            coefficient = terms.pop((first, second))
            if coefficient % modulus == 0:
                continue
            if second != ONE or first not in self._forms:
                return False
            form, divisor = self._forms[first]
            if coefficient % divisor:
                return False
            for monomial, factor in form.items():
                if monomial not in terms:
                    heapq.heappush(queue, (self._rank(monomial), monomial))
                terms[monomial] = terms.get(monomial, 0) + coefficient // divisor * factor
        return True

    def _rank(self, monomial: Monomial) -> int:
        """Latest first, but a word before its carry, which is the next variable."""
        variable = monomial[0]
        is_word = variable in self._forms and self._forms[variable][1] == 1
        return -2 * variable - 3 * is_word
