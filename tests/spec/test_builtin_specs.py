"""The specs in primes/ against the reference data."""

import json
import math
from pathlib import Path

import pytest

from veluforge.parameters import derive, describe
from veluforge.spec import builtin_names, read_spec

REFERENCE = json.loads((Path(__file__).parents[1] / "vectors" / "parameters.json").read_text())


def ints(values):
    return tuple(map(int, values))


def reference_powers(name, key):
    powers = tuple(map(ints, REFERENCE[name][key]))
    # The reference leaves this prime in its cofactor, but it is below 2^24.
    return (*powers, (15486781, 1)) if (name, key) == ("sqisign-r1-level5", "p_minus_1") else powers


def test_the_reference_sets_come_first_and_in_order():
    assert builtin_names()[: len(REFERENCE)] == tuple(REFERENCE)


@pytest.mark.parametrize("name", builtin_names())
def test_canonical_text_reads_back(name):
    spec = read_spec(name)
    assert spec.name == name
    assert read_spec(spec.to_toml()) == spec


@pytest.mark.parametrize("name", REFERENCE)
def test_parameters_match_the_reference(name):
    expected, parameters = REFERENCE[name], derive(read_spec(name))
    p = int(expected["p"])
    assert (parameters.p, parameters.bits, parameters.family) == (p, expected["bits"], expected["family"])
    assert parameters.start_a == int(expected["start_A"])
    assert parameters.trace == (int(expected["trace"]) if "trace" in expected else None)
    for key, value in (("p_plus_1", p + 1), ("p_minus_1", p - 1)):
        found = getattr(parameters, key)
        assert math.prod(prime**exponent for prime, exponent in found.powers) * found.cofactor == value
        if key in expected:
            assert found.powers == reference_powers(name, key)

    if "degrees" in expected:
        assert parameters.degrees == ints(expected["degrees"])
    elif "elkies" in expected:
        assert parameters.degrees == ints(entry["l"] for entry in expected["elkies"])
    else:
        factors = {prime for key in ("p_plus_1", "p_minus_1") for prime, _ in reference_powers(name, key)}
        assert parameters.degrees == tuple(sorted(factors - {2}))

    published = [space.name for space in parameters.spec.key_spaces if space.name != "tuned-256"]
    assert published == list(expected.get("key_spaces", ()))
    for space_name, given in expected.get("key_spaces", {}).items():
        space = parameters.key_space(space_name)
        assert space.rule == given["rule"]
        assert space.bits == pytest.approx(given["bits"], abs=0.0006)
        for key in ("bounds", "batch_sizes", "batch_bounds"):
            if key in given:
                assert getattr(space, key) == ints(given[key])

    described = json.loads(json.dumps(describe(parameters)))
    assert (described["p"], described["p_mod_8"]) == (expected["p"], expected["p_mod_8"])
    assert described["degrees"] == list(parameters.degrees)


@pytest.mark.parametrize(
    ("name", "expression", "bare_name"),
    [
        ("sqisign-r3-level1", "3*2^324-1", "p326-e2d19948"),
        ("sqisign-r3-level3", "27*2^500-1", "p505-e7cd8514"),
        ("sqisign-r3-level5", "17*2^664-1", "p669-5d50f7cf"),
        ("poke-128", "2^129*3^164*5^18-1", "p431-99cd4f6e"),
    ],
)
def test_later_builtins_leave_a_bare_prime_its_name(name, expression, bare_name):
    bare = read_spec(expression)
    assert (bare.name, bare.start_a, bare.p) == (bare_name, None, derive(read_spec(name)).p)


@pytest.mark.parametrize("name", REFERENCE)
def test_a_bare_prime_stands_for_the_first_builtin(name):
    assert read_spec(REFERENCE[name]["p_hex"]) == read_spec(REFERENCE[name].get("same_prime_as", name))
