"""Bases of the torsion of a supersingular curve over F_p² = F_p(i), for p ≡ 3 mod 4.

Stored keys depend on which basis is found, so the order of the search never changes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import gmpy2

from veluforge.errors import SpecError

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Element:
    re: gmpy2.mpz
    im: gmpy2.mpz
    p: gmpy2.mpz

    def of(self, re: int | gmpy2.mpz, im: int | gmpy2.mpz = 0) -> "_Element":
        return _Element(re % self.p, im % self.p, self.p)

    def __bool__(self) -> bool:
        return bool(self.re or self.im)

    def __add__(self, other: "_Element") -> "_Element":
        return self.of(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "_Element") -> "_Element":
        return self.of(self.re - other.re, self.im - other.im)

    def __mul__(self, other: "_Element") -> "_Element":
        return self.of(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    def __truediv__(self, other: "_Element") -> "_Element":
        scale = gmpy2.invert(other.norm(), self.p)
        return self * self.of(other.re * scale, -other.im * scale)

    def __pow__(self, exponent: int) -> "_Element":
        power = self.of(1)
        for bit in f"{exponent:b}":
            power = power * power * self if bit == "1" else power * power
        return power

    def norm(self) -> gmpy2.mpz:
        return self.re * self.re + self.im * self.im

    def is_square(self) -> bool:
        return int(gmpy2.legendre(self.norm(), self.p)) >= 0

    def root(self) -> "_Element":
        """Of a square."""
        half = int(self.p - 1) // 2
        candidate = self ** ((half + 1) // 2)
        shifted = self**half + self.of(1)
        return candidate * (shifted**half if shifted else self.of(0, 1))


_Point = tuple[_Element, _Element] | None


@dataclass(frozen=True)
class _Curve:
    """b·y² = x³ + a·x² + x"""

    a: _Element
    b: _Element

    def points(self) -> Iterator[_Point]:
        """One for each x that has any, from i, 1 + i, 2 + i and so on."""
        p = int(self.a.p)
        for n in range(p, p * p + p):
            x = self.a.of(n % p, n // p)
            square = ((x + self.a) * x * x + x) / self.b
            if square.is_square():
                yield x, square.root()

    def chord(self, first: _Point, second: _Point) -> tuple[_Point, _Element | None]:
        """The sum, and the slope of the line through the points unless that is vertical."""
        if first is None or second is None:
            return first or second, None
        (x1, y1), (x2, y2) = first, second
        if x1 != x2:
            slope = (y2 - y1) / (x2 - x1)
        elif y1 + y2:
            slope = ((x1.of(3) * x1 + self.a + self.a) * x1 + x1.of(1)) / (self.b * (y1 + y2))
        else:
            return None, None
        x3 = self.b * slope * slope - self.a - x1 - x2
        return (x3, slope * (x1 - x3) - y1), slope

    def multiple(self, point: _Point, scalar: int) -> _Point:
        total: _Point = None
        for bit in f"{scalar:b}":
            total = self.chord(total, total)[0]
            if bit == "1":
                total = self.chord(total, point)[0]
        return total

    def miller(self, point: _Point, order: int, at: _Point) -> _Element | None:
        """The function with divisor order·(point) − order·(∞), or None where its evaluation degenerates."""
        if at is None:
            return None
        top = bottom = self.a.of(1)
        total = point
        for bit in f"{order:b}"[1:]:
            top, bottom = top * top, bottom * bottom
            for addend in (total, point)[: 1 + int(bit)]:
                if total is None:
                    return None
                (x, y), (total, slope) = total, self.chord(total, addend)
                top *= at[0] - x if slope is None else at[1] - y - slope * (at[0] - x)
                if total is not None:
                    bottom *= at[0] - total[0]
        if total is not None:
            raise SpecError("start_A gives an ordinary curve, but the bsidh family needs a supersingular one")
        return top / bottom if top and bottom else None


def torsion_basis(p: int, a: int, exponent: int, factors: Sequence[Pair]) -> tuple[Pair, Pair, Pair]:
    """x(P), x(Q) and x(P − Q) for a basis of the torsion whose order, above 2, has these prime powers.

    `exponent` is p + 1 for the curve, or p − 1 for its twist. The Weil pairing shows independence.
    """
    order = math.prod(prime**power for prime, power in factors)
    one = _Element(gmpy2.mpz(1), gmpy2.mpz(0), gmpy2.mpz(p))
    non_square = next(x for n in count() if not (x := one.of(n, 1)).is_square())
    curve = _Curve(one.of(a), one if exponent > p else non_square)
    earlier: list[tuple[_Element, _Element]] = []
    for point in curve.points():
        second = curve.multiple(point, exponent // order)
        if second is None:
            continue
        for first in reversed(earlier):
            forth, back = curve.miller(first, order, second), curve.miller(second, order, first)
            if forth is None or back is None:
                continue
            pairing = forth / back * one.of(-1 if order % 2 else 1)
            if _has_full_order(pairing, order, [prime for prime, _ in factors]):
                difference = curve.chord(first, (second[0], one.of(0) - second[1]))[0]
                assert difference is not None
                return _abscissa(first), _abscissa(second), _abscissa(difference)
        earlier.append(second)
    raise SpecError("the start curve has no basis of the torsion that the bsidh family needs")


def _has_full_order(root: _Element, order: int, primes: Sequence[int]) -> bool:
    return all(root ** (order // prime) != root.of(1) for prime in primes)


def _abscissa(point: tuple[_Element, _Element]) -> Pair:
    return int(point[0].re), int(point[0].im)
