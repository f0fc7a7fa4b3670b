import pytest

from support.libraries import BACKENDS, library, vectors

METHODS = ("auto", "product-tree", "sutherland")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["toy-csidh-419", "toy-csidh-64", "toy-csidh-128", "csidh-512"])
def test_vectors(name, backend):
    lib = library(name, backend)
    for case in vectors("supersingular", name)["cases"]:
        assert lib.validate(case["A"]) == case["valid_key"]
        for method in METHODS:
            assert lib.is_supersingular(case["A"], method) == case["supersingular"]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["toy-csidh-419", "toy-csurf-839"])
def test_every_curve(name, backend):
    lib, known = library(name, backend), vectors("supersingular", name)
    assert [a for a in range(-1, 2 * lib.p) if lib.validate(a)] == known["all_valid_keys"]
    for method in METHODS:
        assert [a for a in range(lib.p) if lib.is_supersingular(a, method)] == known["all_supersingular"]


@pytest.mark.parametrize("method", METHODS)
def test_verdict_when_p_plus_1_has_almost_no_odd_part(method):
    lib = library("33*2^503-1")
    assert [lib.is_supersingular(a, method) for a in (0, 6, 1, 2, 5)] == [True, True, False, False, False]
