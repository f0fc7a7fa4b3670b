"""Montgomery curves over F_p and F_p² by the affine group law, on Python's integers."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Element:
    """re + im·i, with i² = `nonresidue`."""

    re: int
    im: int
    p: int
    nonresidue: int = -1

    def of(self, value):
        if isinstance(value, Element):
            return value
        re, im = value if isinstance(value, tuple) else (value, 0)
        return Element(re % self.p, im % self.p, self.p, self.nonresidue)

    @property
    def pair(self):
        return self.re, self.im

    def __add__(self, other):
        other = self.of(other)
        return self.of((self.re + other.re, self.im + other.im))

    def __sub__(self, other):
        return self + self.of(other) * -1

    def __mul__(self, other):
        a, b = self.of(other).pair
        return self.of((self.re * a + self.nonresidue * self.im * b, self.re * b + self.im * a))

    def __truediv__(self, other):
        a, b = self.of(other).pair
        return self * (a, -b) * pow(a * a - self.nonresidue * b * b, -1, self.p)

    def __pow__(self, exponent):
        result = self.of(1)
        for bit in bin(exponent)[2:]:
            result = result * result * (self if bit == "1" else 1)
        return result


class Curve:
    """B·y² = x³ + A·x² + x. A point is (x, y), or None."""

    def __init__(self, a, b=1):
        self.a, self.b = a, a.of(b)

    def right_side(self, x):
        return ((x + self.a) * x + 1) * x

    @classmethod
    def through(cls, a, x):
        """The twist that has the point (x, 1), and that point."""
        x = a.of(x)
        return cls(a, cls(a).right_side(x)), (x, a.of(1))

    def add(self, first, second):
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 != x2:
            slope = (y2 - y1) / (x2 - x1)
        elif (y1 + y2).pair == (0, 0):
            return None
        else:
            slope = (x1 * x1 * 3 + self.a * x1 * 2 + 1) / (self.b * y1 * 2)
        x3 = self.b * slope * slope - self.a - x1 - x2
        return x3, slope * (x1 - x3) - y1

    def mul(self, point, scalar):
        result = None
        for bit in bin(scalar)[2:]:
            result = self.add(self.add(result, result), point if bit == "1" else None)
        return result


def kernel_abscissas(a, x, degree):
    curve, generator = Curve.through(a, x)
    multiples = [generator]
    while len(multiples) < degree // 2:
        multiples.append(curve.add(multiples[-1], generator))
    return [point[0] for point in multiples]


def point_of_order(a, order, degree, quadratic=False, seed=0):
    """The x-coordinate of a point of prime order `degree`, on a twist whose exponent divides `order`."""
    rng = random.Random(seed)
    while order % degree == 0:
        order //= degree
    while True:
        curve, point = Curve.through(a, (rng.randrange(a.p), rng.randrange(a.p) if quadratic else 0))
        if curve.b.pair == (0, 0):
            continue
        point = curve.mul(point, order)
        for _ in range(a.p.bit_length() if point else 0):
            if (following := curve.mul(point, degree)) is None:
                return point[0]
            point = following
