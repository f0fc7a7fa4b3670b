"""Integer variables with ranges and equations, and what follows from them.

Each equation defines its latest variable by earlier ones. For low + 2^64*carry = x + y that is the carry, so
substituting definitions in a weighted sum of limbs cancels every carry that the code passes on correctly.
Substitution never changes a polynomial's value, so the ranges of the variables bound it at every step.
"""

import heapq
import math
from collections.abc import Iterable
from typing import NamedTuple

import gmpy2

from veluforge.prover.trace import ONE

# A monomial is two variables, the later one first. Variable ONE has the value 1.
Monomial = tuple[int, int]
Polynomial = dict[Monomial, int]
CONSTANT: Monomial = (ONE, ONE)


class Contradiction(Exception):
    """No values satisfy the system: the case that it describes never arises."""


class Definition(NamedTuple):
    """2^shift times the variable equals the sum of the terms."""

    shift: int
    terms: tuple[tuple[Monomial, int], ...]
    linear: bool


def collect(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def scaled(polynomial: Polynomial, factor: int) -> list[tuple[Monomial, int]]:
    return [(monomial, coefficient * factor) for monomial, coefficient in polynomial.items()]


def _reduced(terms: Iterable[tuple[Monomial, int]], modulus: int) -> Polynomial:
    return collect((monomial, coefficient % modulus) for monomial, coefficient in collect(terms).items())


class System:
    def __init__(self) -> None:
        self.ranges: list[tuple[int, int]] = [(1, 1)]
        self.definitions: dict[int, Definition] = {}
        # Defined variables whose ranges say something new: they carry the condition of a case.
        self.conditions: list[int] = []
        self.unsolved: list[Polynomial] = []

    def copy(self) -> "System":
        other = System()
        other.ranges = self.ranges.copy()
        other.definitions = self.definitions.copy()
        other.conditions = self.conditions.copy()
        other.unsolved = self.unsolved.copy()
        return other

    def variable(self, least: int, most: int) -> int:
        self.ranges.append((least, most))
        return len(self.ranges) - 1

    def narrow(self, variable: int, least: int, most: int) -> None:
        old_least, old_most = self.ranges[variable]
        least, most = max(least, old_least), min(most, old_most)
        if least > most:
            raise Contradiction
        self.ranges[variable] = least, most

    def equate(self, zero: Polynomial) -> int | None:
        """Record that a polynomial is zero, and return the variable that this defines.

        An equation that cannot be solved for its latest variable by a shift is kept aside.
        """
        while zero:
            lead = max(zero)
            variable, other = lead
            if lead == CONSTANT:
                raise Contradiction
            factor = zero[lead]
            known = self.definitions.get(variable)
            if other != ONE or (known is None and abs(factor).bit_count() != 1):
                self.unsolved.append(zero)
                return None
            rest = {monomial: coefficient for monomial, coefficient in zero.items() if monomial != lead}
            if known is None:
                terms = tuple(scaled(rest, -1 if factor > 0 else 1))
                linear = all(second == ONE for _, second in rest)
                self.definitions[variable] = Definition(abs(factor).bit_length() - 1, terms, linear)
                return variable
            zero = collect(scaled(rest, 1 << known.shift) + scaled(dict(known.terms), factor))
        return None

    def flatten(self, variable: int, radix: int) -> None:
        """Expand a definition now, so that a product need not do it once per term of the other factor.

        This stops at products. It also stops at the limbs of numbers wider than `radix`, whose ranges bounds
        need, unless those limbs add up to one such number again.
        """
        expansion = Expansion(self, {(variable, ONE): 1}, bounded=False)
        at_limbs = None
        while (latest := expansion.latest()) is not None and self.definitions[latest].linear:
            if any(self.span(part)[1] >= radix for part, _ in self.definitions[latest].terms):
                at_limbs = at_limbs or expansion.as_definition()
            expansion.step()
        flat = expansion.as_definition() if len(expansion.terms) == 1 or not at_limbs else at_limbs
        if all(variable not in monomial for monomial, _ in flat.terms):
            self.definitions[variable] = flat

    def span(self, monomial: Monomial) -> tuple[int, int]:
        first, second = monomial
        if second == ONE:
            return self.ranges[first]
        (a, b), (c, d) = self.ranges[first], self.ranges[second]
        if a >= 0 and c >= 0:
            return a * c, b * d
        corners = a * c, a * d, b * c, b * d
        return min(corners), max(corners)

    def interval(self, polynomial: Polynomial) -> tuple[int, int]:
        """Bounds from the ranges of the polynomial's own variables."""
        least = most = 0
        for monomial, coefficient in polynomial.items():
            low, high = self.span(monomial)
            least += coefficient * (low if coefficient > 0 else high)
            most += coefficient * (high if coefficient > 0 else low)
        return least, most

    def upper_bound(self, polynomial: Polynomial, enough: int) -> int:
        """A number that the polynomial never exceeds. The search ends on reaching `enough`."""
        expansion = Expansion(self, polynomial)
        best = expansion.upper_bound()
        while best > enough and expansion.step():
            best = min(best, expansion.upper_bound())
        for variable in reversed(self.conditions):
            if best > enough:
                best = min(best, self._bound_by_condition(expansion, variable))
        return best

    def lower_bound(self, polynomial: Polynomial, enough: int) -> int:
        return -self.upper_bound(dict(scaled(polynomial, -1)), -enough)

    def only_value(self, polynomial: Polynomial) -> int | None:
        """The polynomial's value, if its bounds leave just one."""
        least, most = self.interval(polynomial)
        guess = min(max(0, least), most)
        most = self.upper_bound(polynomial, guess)
        least = self.lower_bound(polynomial, most)
        if least < most <= guess:
            most = self.upper_bound(polynomial, least)
        if least > most:
            raise Contradiction
        return least if least == most else None

    def is_multiple(self, polynomial: Polynomial, modulus: int) -> bool:
        """True only if the polynomial is always a multiple of `modulus` (zero, for modulus 0)."""
        expansion = Expansion(self, polynomial, bounded=False).finish()
        if modulus == 0:
            return not expansion.terms
        if modulus % 2 == 0:
            return all(factor % (modulus << expansion.shift) == 0 for factor in expansion.terms.values())
        # Modulo an odd number the expansions' powers of two are units, so they can be ignored.
        rest = _reduced(expansion.terms.items(), modulus)
        for equation in self.unsolved if rest else ():
            zero = Expansion(self, equation, bounded=False).finish().terms
            for monomial in rest:
                if math.gcd(zero.get(monomial, 0), modulus) == 1:
                    factor = -rest[monomial] * pow(zero[monomial], -1, modulus)
                    rest = _reduced([*rest.items(), *scaled(zero, factor)], modulus)
                    break
        return not rest

    def whole_part(self, variable: int) -> Polynomial:
        """A guess at the whole multiples of earlier variables that `variable` contains."""
        expansion = Expansion(self, {(variable, ONE): 1}, bounded=False)
        part: Polynomial = {}
        while expansion.step():
            if (latest := expansion.latest()) is not None:
                coefficient = expansion.terms.get((latest, ONE), 0)
                if whole := (2 * coefficient + (1 << expansion.shift)) >> (expansion.shift + 1):
                    part[latest, ONE] = int(whole)
                    expansion.add((latest, ONE), -whole << expansion.shift)
        return part

    def _bound_by_condition(self, target: "Expansion", variable: int) -> int:
        """Bound the target as a multiple of `variable`, which stays in its range, plus a remainder."""
        condition = Expansion(self, {(variable, ONE): 1}, bounded=False).finish()
        shared = max(target.terms.keys() & condition.terms.keys(), default=CONSTANT)
        if shared == CONSTANT:
            return target.upper_bound()
        ours, theirs = target.terms[shared], condition.terms[shared]
        if theirs < 0:
            ours, theirs = -ours, -theirs
        # The last two summands cancel in value, so this is `theirs` times the target.
        total = collect(
            [
                *scaled(target.terms, theirs),
                *scaled(condition.terms, -ours),
                ((variable, ONE), ours << condition.shift),
            ]
        )
        return int(self.interval(total)[1] // (theirs << target.shift))


class Expansion:
    """A polynomial in which definitions are substituted, latest first. `terms` is 2^shift times its value."""

    def __init__(self, system: System, polynomial: Polynomial, *, bounded: bool = True) -> None:
        self.terms: Polynomial = {}
        self.shift = 0
        self._system = system
        self._bounded = bounded
        self._most = 0  # if bounded, the upper end of system.interval(self.terms)
        self._waiting: dict[int, list[Monomial]] = {}
        self._queue: list[int] = []
        for monomial, coefficient in polynomial.items():
            self.add(monomial, coefficient)

    def upper_bound(self) -> int:
        assert self._bounded
        return int(self._most >> self.shift)

    def latest(self) -> int | None:
        """The variable that the next step replaces."""
        return -self._queue[0] if self._queue else None

    def as_definition(self) -> Definition:
        terms = tuple((monomial, int(coefficient)) for monomial, coefficient in self.terms.items())
        return Definition(self.shift, terms, all(other == ONE for _, other in self.terms))

    def finish(self) -> "Expansion":
        while self.step():
            pass
        return self

    def add(self, monomial: Monomial, change: int) -> None:
        old = self.terms.pop(monomial, 0)
        new = old + change
        if self._bounded:
            least, most = self._system.span(monomial)
            self._most += new * (most if new > 0 else least) - old * (most if old > 0 else least)
        if not new:
            return
        self.terms[monomial] = new
        if not old:
            for variable in monomial:
                if variable in self._system.definitions:
                    if variable not in self._waiting:
                        self._waiting[variable] = []
                        heapq.heappush(self._queue, -variable)
                    self._waiting[variable].append(monomial)
                    break

    def step(self) -> bool:
        """Replace the latest defined variable, except where the degree would pass two. False at the end."""
        if not self._queue:
            return False
        variable = -heapq.heappop(self._queue)
        shift, terms, linear = self._system.definitions[variable]
        for monomial in self._waiting.pop(variable):
            other = monomial[1] if monomial[0] == variable else monomial[0]
            if monomial not in self.terms or (other != ONE and not linear):
                continue
            if self.terms[monomial] & ((1 << shift) - 1):
                self._rescale(max(shift, self.shift))
            coefficient = self.terms[monomial]
            self.add(monomial, -coefficient)
            coefficient = gmpy2.mpz(coefficient) >> shift  # GMP multiplies long coefficients faster
            for part, factor in terms:
                if other != ONE:
                    part = (part[0], other) if part[0] > other else (other, part[0])
                self.add(part, coefficient * factor)
        return True

    def _rescale(self, bits: int) -> None:
        self.terms = {monomial: coefficient << bits for monomial, coefficient in self.terms.items()}
        self._most <<= bits
        self.shift += bits
