"""The derivation rules of format 1. Stored keys depend on the golden values here: never change them."""

import hashlib
import itertools
import math
from dataclasses import replace

import pytest
import sympy

from veluforge.errors import InputError, SpecError
from veluforge.keyspace.space import key_count
from veluforge.parameters import derive
from veluforge.spec import KeySpaceSpec, Spec, read_spec


@pytest.mark.parametrize(
    ("source", "family", "count", "bound"),
    [
        ("csidh-512", "csidh", 74, 5),
        ("csidh-1024", "csidh", 130, 2),
        ("csurf-511", "csurf", 74, 5),
        ("p1792", "csidh", 108, 3),
        ("sqale-2048", "csidh", 231, 1),
        ("toy-csidh-419", "csidh", 3, 1),
        ("toy-csurf-839", "csurf", 4, 1),
        ("4*prod(primes(3,90))*6991-1", "csidh", 24, 3),
        ("2^387*7*41*prod(primes(3,1188))-1", "csurf", 195, 1),
        ("19", "csidh", 1, 3),
    ],
)
def test_golden_key_spaces(source, family, count, bound):
    parameters = derive(Spec("bare", read_spec(source).p))
    (space,) = parameters.key_spaces
    assert (parameters.family, space.name, space.rule) == (family, "default", "symmetric")
    assert space.bounds == space.batch_bounds == (bound,) * count
    assert (space.batch_sizes, key_count(space)) == ((1,) * count, (2 * bound + 1) ** count)


def test_the_derived_bound_is_capped():
    parameters = derive(Spec("few", 33 * 2**503 - 1, family="csidh"))
    assert (parameters.degrees, parameters.start_a) == ((3, 11), 0)
    assert parameters.key_space(None).bounds == (32767, 32767)


def test_names_and_prefixes():
    p = 2**255 - 19
    digest = hashlib.sha256(str(p).encode()).hexdigest()[:8]
    parameters = derive(read_spec(p))
    assert (parameters.name, parameters.prefix) == (f"p255-{digest}", f"p255_{digest}")
    assert (parameters.family, parameters.nonresidue, parameters.limbs) == ("field", 2, 4)
    assert parameters.start_a is parameters.trace is parameters.key_space(None) is None
    assert derive(Spec("My-Toy_1", 419)).prefix == "my_toy_1"


def test_every_small_prime():
    for p in sympy.primerange(3, 3000):
        parameters = derive(Spec("small", p))
        above, below = sympy.factorint(p + 1), sympy.factorint(p - 1)
        assert (dict(parameters.p_plus_1.powers), dict(parameters.p_minus_1.powers)) == (above, below)
        squares = {x * x % p for x in range(p)}
        assert parameters.nonresidue == (min(set(range(p)) - squares) if p - 1 in squares else -1)
        odd = sorted(set(above) - {2})
        if p % 4 == 1 or math.prod(odd) < math.sqrt(p):
            expected = ("field", sorted({*above, *below} - {2}))
            assert (parameters.start_a, parameters.key_spaces) == (None, ())
        elif p % 8 == 3:
            expected = ("csidh", odd)
            assert parameters.start_a == 0
        else:
            expected = ("csurf", [2, *odd])
            (root,) = (x for x in squares if x * x % p == 2)
            assert parameters.start_a * root % p == 3
        assert (parameters.family, list(parameters.degrees)) == expected


def prime_above_multiple(factor):
    return next(p for k in itertools.count(1) if sympy.isprime(p := 4 * k * factor - 1))


@pytest.mark.parametrize("power", [1, 3])
def test_trial_division_stops_at_2_to_the_24(power):
    below, above = sympy.prevprime(2**24), sympy.nextprime(2**24)
    assert (below, power) in derive(Spec("a", prime_above_multiple(below**power))).p_plus_1.powers
    p = prime_above_multiple(above**power)
    unlisted, listed = derive(Spec("a", p)), derive(Spec("a", p, factors=(above,)))
    assert (unlisted.p_plus_1.cofactor, unlisted.family) == (above**power, "field")
    assert (listed.p_plus_1.powers[-1], listed.p_plus_1.cofactor) == ((above, power), 1)
    assert above in listed.degrees and above not in unlisted.degrees


@pytest.mark.parametrize(
    ("given", "allowed"),
    [
        (KeySpaceSpec("k", "symmetric", 2), lambda e: max(map(abs, e)) <= 2),
        (KeySpaceSpec("k", "nonnegative", 3), lambda e: all(0 <= x <= 3 for x in e)),
        (KeySpaceSpec("k", "parity", 3), lambda e: all(abs(x) in (1, 3) for x in e)),
        (
            KeySpaceSpec("k", "batch", None, (1, 3), (2, 4)),
            lambda e: abs(e[0]) <= 2 and sum(map(abs, e[1:])) <= 4,
        ),
    ],
)
def test_sizes_by_enumeration(given, allowed):
    space = derive(Spec("a", 839, key_spaces=(given,))).key_space("k")
    assert key_count(space) == sum(map(allowed, itertools.product(range(-5, 6), repeat=4)))
    assert 2**space.bits == pytest.approx(key_count(space))
    assert given.rule != "batch" or space.bounds == (2, 4, 4, 4)


def test_choosing_a_key_space():
    parameters = derive(read_spec("csurf-511"))
    assert (parameters.key_space(None).name, parameters.key_space("75A").bounds[0]) == ("137", 75)
    with pytest.raises(InputError, match="137, 75A, 75B, 50A, 50B"):
        parameters.key_space("76")
    with pytest.raises(InputError, match="has none"):
        derive(read_spec("toy-bsidh-37")).key_space("default")


def test_chosen_degrees():
    assert derive(Spec("a", 419, degrees=(3, 7))).key_space().bounds == (2, 2)
    assert derive(Spec("a", 839, degrees_below=7)).degrees == (2, 3, 5)
    assert derive(Spec("a", 839, family="csidh")).degrees == (3, 5, 7)
    crs = replace(read_spec("toy-crs-32"), degrees=(3, 47), degrees_below=None)
    assert derive(crs).degrees == (3, 47)


@pytest.mark.parametrize(("p", "family"), [(419, "csidh"), (839, "csidh"), (839, "csurf"), (4111, "csurf")])
def test_given_start_curves_against_point_counts(p, family):
    squares = {x * x % p for x in range(1, p)}
    for a in range(min(p, 420)):
        values = [x * (x * x + a * x + 1) % p for x in range(p)]
        valid = 1 + values.count(0) + 2 * sum(value in squares for value in values) == p + 1
        if family == "csidh":
            valid &= values.count(0) == 1
        else:
            valid &= {(a + 2) % p, (a - 2) % p} <= squares
        spec = Spec("a", p, family=family, start_a=a)
        if valid:
            assert derive(spec).start_a == a
        else:
            with pytest.raises(SpecError, match="start_A"):
                derive(spec)


CRS = "p = '2^32-5'\nfamily = 'crs'\nstart_A = 724\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p = 419\nfactors = [13]", "divides neither"),
        ("p = 419\nfactors = [15]", "not prime"),
        ("p = 419\nfactors = ['2^61-1']", r"below 2\^32"),
        ("p = 419\ndegrees = [3, 11]", "degree 11 is not an odd prime factor of p"),
        ("p = 419\ndegrees = [5, 3]", "ascend"),
        ("p = 419\ndegrees = [3]\ndegrees_below = 5", "not both"),
        ("p = 839\ndegrees = [3, 5]", "start with 2"),
        ("p = 419\nstart_A = -2", "singular"),
        ("p = 419\nstart_A = 419", "below p"),
        ("p = 419\nstart_A = 1", "ordinary"),
        ("p = 73839859199\nfamily = 'bsidh'\nstart_A = 5", "ordinary"),
        ("p = 419\nfamily = 'csurf'", "7 mod 8"),
        ("p = 13\nfamily = 'csidh'", "3 mod 4"),
        ("p = 31\nfamily = 'csidh'", "at least one degree"),
        ("p = 419\ntrace = 4", "ordinary curves"),
        ("p = '2^32-5'\nfamily = 'crs'", "needs start_A"),
        (CRS + "trace = 12540", "needs degrees"),
        (CRS + "trace = 0", "supersingular"),
        (CRS + "trace = 4294954752", "Hasse"),
        (CRS + "trace = -12540\ndegrees_below = 50", "sign is wrong"),
        (CRS + "trace = 12544\ndegrees_below = 50", "not the trace"),
        (CRS + "trace = 12540\ndegrees = [7]", "two roots"),
        (CRS + "trace = 12540\ndegrees_below = 1000000", "limit"),
        ("p = 13\n[key_spaces.k]\nbounds = 1", "no group action"),
        ("p = 419\n[key_spaces.k]\nbounds = [1, 1]", "2 entries, but there are 3 degrees"),
        ("p = 419\n[key_spaces.k]\nbounds = 32768", "0 to 32767"),
        ("p = 419\n[key_spaces.k]\nbounds = [1, -1, 1]", "0 to 32767"),
        ("p = 419\n[key_spaces.k]\nbounds = 0", "single key"),
        ("p = 419\n[key_spaces.k]\nbatch_sizes = [2]\nbatch_bounds = [1]", "sum to 2"),
        ("p = 419\n[key_spaces.k]\nbatch_sizes = [3, 0]\nbatch_bounds = [1, 1]", "1 or more"),
        ("p = 419\n[key_spaces.k]\nbatch_sizes = [3]\nbatch_bounds = [1, 1]", "2 batch_bounds"),
        ("p = 839\n[key_spaces.k]\nbatch_sizes = [2, 2]\nbatch_bounds = [1, 1]", "batch of its own"),
    ],
)
def test_what_is_given_is_checked(text, message):
    with pytest.raises(SpecError, match=message):
        derive(read_spec('name = "a"\n' + text))
