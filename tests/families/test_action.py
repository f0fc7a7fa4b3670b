"""The variable-time action and validation."""

import itertools

import pytest

from support.libraries import BACKENDS, library, slow, vectors

TOYS = ["toy-csidh-419", "toy-csidh-64", "toy-csidh-128", "toy-csurf-839", "toy-csurf-54"]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", [*TOYS, "csidh-512", "csidh-1024", slow("sqale-2048")])
def test_action_vectors(name, backend):
    check_action_vectors(library(name, backend), vectors("action", name))


@pytest.mark.parametrize("name", ["csurf-511", "csurf-512"])
def test_action_vectors_on_the_surface(name):
    check_action_vectors(library(name), vectors("action", name))


def check_action_vectors(lib, known):
    assert list(lib.degrees) == known["degrees"]
    for number, case in enumerate(known["cases"]):
        exponents = dict(zip(lib.degrees, case["e"], strict=True))
        assert lib.action(case["A"], exponents, threads=1 + number % 2) == case["A_out"]


def supersingular_curves(p):
    """By counting points."""
    symbol = [(pow(x, p // 2, p) + 1) % p - 1 for x in range(p)]
    traces = {a: sum(symbol[(x**3 + a * x * x + x) % p] for x in range(p)) for a in range(p)}
    return [a for a, trace in traces.items() if trace == 0 and a not in (2, p - 2)]


@pytest.mark.parametrize("backend", BACKENDS)
def test_action_on_every_curve_over_419(backend):
    lib, curves = library("toy-csidh-419", backend, flavour="checked"), supersingular_curves(419)
    edges = {
        (case["A"], degree, e): case["A_out"]
        for case in vectors("action", "toy-csidh-419")["cases"]
        if sum(map(abs, case["e"])) == 1
        for degree, e in zip(lib.degrees, case["e"], strict=True)
        if e
    }
    edges |= {(end, degree, -e): start for (start, degree, e), end in edges.items()}
    for start, exponents in itertools.product(curves, itertools.product(range(-2, 3), repeat=3)):
        expected = start
        for degree, e in zip(lib.degrees, exponents, strict=True):
            for _ in range(abs(e)):
                expected = edges[expected, degree, 1 if e > 0 else -1]
        assert lib.action(start, dict(zip(lib.degrees, exponents, strict=True))) == expected


def test_exponents_beyond_the_key_space():
    # The class number for p = 419 is 27.
    assert library("toy-csidh-419").action(0, {3: 27 * 100, 7: -27}) == 0


def test_action_ends_on_ordinary_curves():
    lib, refused = library("toy-csidh-419"), 0
    for a in set(range(3, 417)) - set(supersingular_curves(419)):
        try:
            lib.action(a, {3: 2, 5: -2, 7: 1})
        except ValueError as error:
            assert "ordinary" in str(error)
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("a", "exponents", "message"),
    [
        (2, {3: 1}, "singular"),
        (0, {11: 1}, "not one of the degrees"),
        (0, [1, 0, 0], "must map degrees"),
        (0, {3: 2**40}, "an exponent must be from"),
        (0, {3: 0.5}, "must be an integer"),
        (419, {}, "from 0 to p - 1"),
    ],
)
def test_action_refusals(a, exponents, message):
    with pytest.raises(ValueError, match=message):
        library("toy-csidh-419").action(a, exponents)


def test_steps_of_degree_2_need_a_key_on_the_surface():
    lib = library("toy-csurf-839")
    for a in (0, lib.p - lib.start_A):
        with pytest.raises(ValueError, match="need a CSURF key"):
            lib.action(a, {2: 1})
