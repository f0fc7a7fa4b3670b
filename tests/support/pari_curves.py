"""PARI's view of our curves and points, as an oracle."""

from functools import reduce
from itertools import product

from cypari import pari
from sympy import factorint


class Field:
    """F_p or F_p², whose elements we write as ints or as pairs."""

    def __init__(self, lib, quadratic):
        self.p, self.quadratic, self.size = lib.p, quadratic, lib.p ** (1 + quadratic)
        modulus = f"t^2 - ({lib.fp2.nonresidue})" if quadratic else "t"
        self.i = pari(f"ffgen(Mod(1, {lib.p}) * ({modulus}), 't)")
        self.one = self.i**0

    def elements(self):
        return list(product(range(self.p), repeat=2)) if self.quadratic else list(range(self.p))

    def of(self, value):
        re, im = value if isinstance(value, tuple) else (value, 0)
        return re * self.one + im * self.i

    def plain(self, element):
        parts = _coefficients(element * self.one)
        return (int(parts[0]), int(parts[1])) if self.quadratic else int(parts[0])


_coefficients = pari("z -> [polcoef(z.pol, 0, 't), polcoef(z.pol, 1, 't)]")


class Model:
    """B·y² = x³ + A·x² + x as the Weierstrass curve of (B·x, B²·y)."""

    def __init__(self, field, curve):
        self.field, self.ours, self.b = field, curve, field.of(curve.B)
        self.curve = pari.ellinit([0, field.of(curve.A) * self.b, 0, self.b**2, 0])

    def point(self, ours):
        if ours.is_zero():
            return pari([0])
        x, y = map(self.field.of, ours.xy())
        return pari([x * self.b, y * self.b**2])

    def our_point(self, point):
        if len(point) == 1:
            return self.ours(0)
        return self.ours(self.field.plain(point[0] / self.b), self.field.plain(point[1] / self.b**2))

    def all_points(self):
        """As ours."""
        xs = map(self.field.of, self.field.elements())
        found = [[x, y] for x in xs for y in pari.ellordinate(self.curve, x)]
        return [self.our_point(point) for point in [[0], *found]]

    def order(self, ours):
        return int(pari.ellorder(self.curve, self.point(ours)))

    def weil(self, first, second, n):
        return self.field.plain(pari.ellweilpairing(self.curve, self.point(first), self.point(second), n))

    def tate(self, first, second, n):
        value = pari.elltatepairing(self.curve, self.point(first), self.point(second), n)
        return self.field.plain((value * self.field.one) ** ((self.field.size - 1) // n))

    def quotient(self, kernel):
        """The codomain, and the function of our points to its. By primes, since PARI writes each map out."""
        curve, generator, order, maps = self.curve, self.point(kernel), self.order(kernel), []
        for prime in factorint(order, multiple=True):
            order //= prime
            coefficients, rational_map = pari.ellisogeny(curve, pari.ellmul(curve, generator, order))
            curve, generator = pari.ellinit(coefficients), pari.ellisogenyapply(rational_map, generator)
            maps.append(rational_map)
        return curve, lambda ours: reduce(lambda at, step: step.ellisogenyapply(at), maps, self.point(ours))


def short_form(curve):
    """(c4, c6), and the function of points to y² = x³ − 27·c4·x − 54·c6. It needs p > 3."""
    a1, _, a3, _, _, b2, _, _, _, c4, c6 = list(curve)[:11]

    def moved(point):
        if len(point) == 1:
            return None
        return 36 * point[0] + 3 * b2, 108 * (2 * point[1] + a1 * point[0] + a3)

    return (c4, c6), moved


def same_up_to_isomorphism(field, first, first_points, second, second_points):
    """Does one isomorphism over the field take all the first points to the second?"""
    ((c4, c6), move), ((d4, d6), other_move) = short_form(first), short_form(second)
    pairs = list(zip(map(move, first_points), map(other_move, second_points), strict=True))
    x = pari("x")
    equation = x**4 * c4 - d4 if c4 else x**6 * c6 - d6
    return any(
        u and u**6 * c6 == d6 and all((p and (p[0] * u**2, p[1] * u**3)) == q for p, q in pairs)
        for u in pari.polrootsmod(equation * field.one)
    )
