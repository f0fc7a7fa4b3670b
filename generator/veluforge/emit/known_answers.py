"""The answers that a library's self-test expects, from Python's integers and the textbook formulas."""

import random
from dataclasses import dataclass

import gmpy2

Element = tuple[int, int]

# Steps with #I·#J = 12 all multiply over these multiples, whatever the generator's order.
DEGREE = 53
_MULTIPLES = (*range(1, 48, 2), 2, 4)
_MOST_DRAWS = 200


@dataclass(frozen=True)
class IsogenyAnswer:
    a: Element
    generator: Element
    x: Element
    codomain: Element
    image: Element


@dataclass(frozen=True)
class FieldAnswers:
    """x is a square. Elements of F_p have no imaginary part. A tiny field may have no point for `isogeny`."""

    x: Element
    y: Element
    product: Element
    square: Element
    total: Element
    difference: Element
    inverse: Element
    isogeny: IsogenyAnswer | None


class _Field:
    def __init__(self, p: int, nonresidue: int, quadratic: bool) -> None:
        self._p, self._nonresidue, self._quadratic = gmpy2.mpz(p), nonresidue, quadratic
        self._random = random.Random(p)

    def draw(self) -> Element:
        p = int(self._p)
        return self._random.randrange(1, p), self._random.randrange(p) if self._quadratic else 0

    def add(self, a: Element, b: Element, times: int = 1) -> Element:
        return int((a[0] + times * b[0]) % self._p), int((a[1] + times * b[1]) % self._p)

    def mul(self, *factors: Element) -> Element:
        re, im = gmpy2.mpz(1), gmpy2.mpz(0)
        for x, y in factors:
            re, im = (re * x + self._nonresidue * im * y) % self._p, (re * y + im * x) % self._p
        return int(re), int(im)

    def divide(self, a: Element, b: Element) -> Element:
        """Raises ZeroDivisionError."""
        norm = self.mul(b, (b[0], -b[1]))[0]
        return self.mul(a, (b[0], -b[1]), (gmpy2.invert(norm, self._p), 0))


def field_answers(p: int, nonresidue: int, *, quadratic: bool) -> FieldAnswers:
    f = _Field(p, nonresidue, quadratic)
    root, y = f.draw(), f.draw()
    x = f.mul(root, root)
    return FieldAnswers(
        x, y, f.mul(x, y), f.mul(x, x), f.add(x, y), f.add(x, y, -1), f.divide((1, 0), x), _isogeny(f)
    )


def _isogeny(f: _Field) -> IsogenyAnswer | None:
    for _ in range(_MOST_DRAWS):
        try:
            return _velu(f, f.draw(), f.draw(), f.draw())
        except ZeroDivisionError:
            continue
    return None


def _velu(f: _Field, a: Element, generator: Element, x: Element) -> IsogenyAnswer:
    one = (1, 0)

    def squared(value: Element) -> Element:
        return f.mul(value, value)

    curve_side = f.mul(generator, f.add(f.mul(f.add(generator, a), generator), one))
    multiples = [generator, f.divide(squared(f.add(squared(generator), one, -1)), f.mul((4, 0), curve_side))]
    while len(multiples) < max(_MULTIPLES):
        ratio = f.divide(f.add(f.mul(multiples[-1], generator), one, -1), f.add(multiples[-1], generator, -1))
        multiples.append(f.divide(squared(ratio), multiples[-2]))
    # The runtime may divide by x or x ± 1, which vanish only at even orders. A tiny field draws those often.
    f.divide(one, f.mul(*(f.mul(at, f.add(squared(at), one, -1)) for at in multiples)))

    def h(at: Element) -> Element:
        return f.mul(*(f.add(at, multiples[k - 1], -1) for k in _MULTIPLES))

    def power(base: Element, exponent: int) -> Element:
        return f.mul(*[base] * exponent)

    d = f.mul(
        power(f.divide(f.add(a, one, -2), f.add(a, one, 2)), DEGREE), power(f.divide(h(one), h((-1, 0))), 8)
    )
    f.divide(one, d)
    codomain = f.divide(f.add((2, 0), d, 2), f.add(one, d, -1))
    image = f.mul(power(x, DEGREE), squared(f.divide(h(f.divide(one, x)), h(x))))
    return IsogenyAnswer(a, generator, x, codomain, image)
