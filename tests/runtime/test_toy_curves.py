"""Every point, pair of points and cyclic kernel of curves over tiny fields, against PARI."""

import random
from itertools import product

import pytest
from cypari import pari

from support.libraries import library, slow
from support.pari_curves import Field, Model, same_up_to_isomorphism

# The prime, whether the field is F_p², and how many coefficients A are tried if not all.
FIELDS = [
    (7, False, None),
    (7, True, 3),
    (13, False, None),
    (13, True, 3),
    *(slow(p, False, None) for p in (5, 11, 17, 19, 23, 73)),
    *(slow(p, True, None) for p in (5, 7)),
    *(slow(p, True, 12) for p in (11, 13, 17)),
]
over_fields = pytest.mark.parametrize(("p", "quadratic", "sample"), FIELDS)


def models(p, quadratic, sample):
    """Curves and their twists, ordinary ones too. A sample has A = 0 and a supersingular curve."""
    lib = library(p, flavour="checked")
    field = Field(lib, quadratic)
    every = [Model(field, lib.curve(a)) for a in field.elements() if field.of(a) ** 2 != 4]
    if sample:
        special = next(one for one in reversed(every) if pari.ellissupersingular(one.curve))
        every = [every[0], special, *random.Random(p).sample(every, sample - 2)]
    return [side for one in every for side in (one, Model(field, one.ours.quadratic_twist()))]


def divisors(n):
    return [d for d in range(1, n + 1) if n % d == 0]


def pairs_of(points, orders):
    """All, on a small curve. Else points meet all those for which the ladders have special cases."""
    if len(points) < 40:
        return list(product(points, repeat=2))
    rng, origin = random.Random(len(points)), points[0].curve()(0, 0)
    low = [point for point in points if 4 % orders[point] == 0]
    points = points if len(points) < 100 else low + rng.sample(points, 40)
    return [
        pair
        for point in points
        for other in (point, -point, point + origin, origin - point, *low, *rng.sample(points, 3))
        for pair in ((point, other), (other, point))
    ]


@over_fields
def test_the_group_law_and_orders(p, quadratic, sample):
    for model in models(p, quadratic, sample):
        curve, points = model.ours, model.all_points()
        orders, theirs = (
            {each: model.order(each) for each in points},
            {each: model.point(each) for each in points},
        )
        assert curve.order() == len(points) == len(orders) == pari.ellcard(model.curve)
        assert model.field.of(curve.j_invariant()) == model.curve.j()
        lifted = [point for x in model.field.elements() for point in curve.lift_x(x, all=True)]
        assert len(lifted) == len(points) - 1 and {curve(0), *lifted} == set(points)
        for point, order in orders.items():
            assert point.order() == order
            for k in (-3, 0, 1, 2, order - 1, order, order + 1, 1000003):
                assert model.point(k * point) == pari.ellmul(model.curve, theirs[point], k)
        for first, second in pairs_of(points, orders):
            assert theirs[first + second] == pari.elladd(model.curve, theirs[first], theirs[second])
            assert (first == second) == (theirs[first] == theirs[second]) == (first - second).is_zero()


@over_fields
def test_pairings(p, quadratic, sample):
    for model in models(p, quadratic, sample):
        points, units = model.all_points(), model.field.size - 1
        orders = {point: model.order(point) for point in points}
        exponent = max(orders.values())
        for first, second in pairs_of(points, orders):
            least = int(pari.lcm(orders[first], orders[second]))
            for n in {least, 2 * least, 3 * least, exponent}:
                assert first.weil_pairing(second, n) == model.weil(first, second, n), (first, second, n)
            for n in (n for n in divisors(units) if n % orders[first] == 0):
                assert first.tate_pairing(second, n) == model.tate(first, second, n), (first, second, n)
        for point, n in product(points, (1, 2, 3, 4, 6)):
            if n % orders[point]:
                for call in (point.weil_pairing, point.tate_pairing):
                    with pytest.raises(ValueError, match="order does not divide n"):
                        call(points[0], n)
                with pytest.raises(ValueError, match="order does not divide n"):
                    points[0].weil_pairing(point, n)


def has_model(field, curve, b):
    """Is it isomorphic to any b·y² = x³ + A·x² + x?"""
    j = curve.j()
    coefficients = [a for a in map(field.of, field.elements()) if 256 * (a * a - 3) ** 3 == j * (a * a - 4)]
    others = [pari.ellinit([0, a * b, 0, b * b, 0]) for a in coefficients if a * a != 4]
    return any(same_up_to_isomorphism(field, curve, [], other, []) for other in others)


@over_fields
def test_every_cyclic_kernel(p, quadratic, sample):
    refused = 0
    for model in models(p, quadratic, sample):
        field, curve, points = model.field, model.ours, model.all_points()
        lib, left = library(p, flavour="checked"), dict.fromkeys(points)
        for kernel in (point for point in points if point in left):
            order = model.order(kernel)
            for k in (k for k in range(order) if pari.gcd(k, order) == 1):
                del left[k * kernel]
            if order % p == 0:  # PARI's own formulas divide by the degree
                phi = curve.isogeny(kernel)
                assert sum(not phi(point) for point in points) == order
                assert all(phi(point) + phi(points[-1]) == phi(point + points[-1]) for point in points)
                continue
            quotient, image_of = model.quotient(kernel)
            try:
                phi = curve.isogeny(kernel)
            except ValueError as error:
                assert "no Montgomery form" in str(error) and not quadratic and p % 4 == 3
                assert not has_model(field, quotient, field.one)
                refused += 1
                continue
            reached = Model(field, phi.codomain())
            assert (phi.degree(), phi.domain()) == (order, curve)
            assert reached.ours.B == curve.B or not has_model(field, quotient, model.b)
            tried = points if len(points) < 40 else [kernel, curve(0, 0), *points[::7]]
            images = [reached.point(phi(point)) for point in tried]
            assert same_up_to_isomorphism(field, reached.curve, images, quotient, map(image_of, tried))

            xs = [point.x() if point else None for point in (kernel, *tried)]
            a, (_, *on_line) = lib.chain(curve.A, xs[0], order, xs)
            assert lib.j_invariant(a) == reached.ours.j_invariant()
            if a == reached.ours.A and (order % 2 or reached.ours.j_invariant() != field.plain(1728)):
                assert on_line == [image.x() if image else None for image in map(phi, tried)]
            for wrong in {1, 2, 3, 4, 2 * order, 3 * order, max(1, order // 2)} - {order}:
                with pytest.raises(ValueError, match=r"order is (not the degree|larger)"):
                    curve.isogeny(kernel, wrong)
    assert bool(refused) == (not quadratic and p % 4 == 3)


@over_fields
def test_bases_and_coordinates(p, quadratic, sample):
    for model in models(p, quadratic, sample and 40):
        group = [int(n) for n in pari.ellgroup(model.curve)]
        rational = group[1] if len(group) > 1 else 1
        for n in range(1, 25):
            if rational % n:
                with pytest.raises(ValueError, match="not rational"):
                    model.ours.torsion_basis(n)
                continue
            first, second = basis = model.ours.torsion_basis(n)
            assert model.order(first) == model.order(second) == n
            assert pari.fforder(model.field.of(model.weil(first, second, n))) == n
            for a, b in product(range(n), repeat=2):
                assert (a * first + b * second).log(basis) == (a, b)


@over_fields
def test_isomorphisms(p, quadratic, sample):
    every = models(p, quadratic, sample and 30)
    for first, second in product(every, repeat=2):
        field, ours = first.field, first.ours
        expected = first.curve.j() == second.curve.j() and same_up_to_isomorphism(
            field, first.curve, [], second.curve, []
        )
        assert ours.is_isomorphic(second.ours) == expected
        if expected:
            points, change = first.all_points()[::3], ours.isomorphism_to(second.ours)
            images = [change(point) for point in points]
            assert first is not second or images == points
            theirs = map(first.point, points), map(second.point, images)
            assert same_up_to_isomorphism(field, first.curve, theirs[0], second.curve, theirs[1])


# cypari crashes as it frees the empty result of its own ellinit.
is_singular = pari("coefficients -> #ellinit(coefficients) == 0")


@over_fields
def test_weierstrass_curves(p, quadratic, sample):
    lib, rng, outcomes = library(p, flavour="checked"), random.Random(p), set()
    field = Field(lib, quadratic)
    non_square = field.of(lib.curve(field.plain(0)).quadratic_twist().B)
    for _ in range(150):
        coefficients = rng.choices(field.elements(), k=5)
        if is_singular(theirs := list(map(field.of, coefficients))):
            with pytest.raises(ValueError, match="singular"):
                lib.from_weierstrass(coefficients)
            continue
        curve = pari.ellinit(theirs)
        plain, twisted = (has_model(field, curve, b) for b in (field.one, non_square))
        outcomes.add(plain)
        for allowed, exists in ((False, plain), (True, plain or twisted)):
            if not exists:
                with pytest.raises(ValueError, match="no Montgomery model"):
                    lib.from_weierstrass(coefficients, twisted=allowed)
                continue
            ours, moved = lib.from_weierstrass(coefficients, twisted=allowed)
            model, points = Model(field, ours), [pari.random(curve) for _ in range(6)]
            images = [moved(*map(field.plain, point)) if len(point) > 1 else moved(0) for point in points]
            assert (model.b == 1) == plain
            assert same_up_to_isomorphism(field, curve, points, model.curve, map(model.point, images))
    assert outcomes == {False, True}
