import ctypes
import hashlib
import math
import random

import pytest

from support.curves import Curve, Element, kernel_abscissas
from support.libraries import library, vectors
from veluforge import InvalidKeyError, SpecError
from veluforge.api.core import PROGRESS_HOOK
from veluforge.api.status import Status
from veluforge.binding.c_types import ctypes_type
from veluforge.binding.fields import Fp2Codec
from veluforge.emit.tree import render_tree
from veluforge.families.bsidh.torsion_basis import torsion_basis
from veluforge.library.generation import plan_request
from veluforge.library.request import make_request

SIDES = ("p+1", "p-1")


@pytest.fixture
def toy():
    return library("toy-bsidh-37", flavour="checked")


def root(square):
    """By the norm, for p ≡ 3 mod 4."""
    p = square.p
    norm = pow(square.re**2 + square.im**2, (p + 1) // 4, p)
    for sign in (1, -1):
        re = pow((square.re + sign * norm) * (p + 1) // 2, (p + 1) // 4, p)
        im = pow((sign * norm - square.re) * (p + 1) // 2, (p + 1) // 4, p)
        for candidate in (square.of((re, im)), square.of((re, -im))):
            if candidate * candidate == square:
                return candidate
    raise AssertionError("not a square")


def lifted(p, a, basis):
    """The curve through P and Q, with the sign of Q that fits x(P − Q)."""
    curve, first = Curve.through(Element(*a, p), basis[0])
    x = curve.a.of(basis[1])
    y = root(curve.right_side(x) / curve.b)
    (second,) = [(x, y * s) for s in (1, -1) if curve.add(first, (x, y * -s))[0].pair == basis[2]]
    return curve, first, second


def abscissa(point):
    return point and point[0].pair


def j_of(a):
    return ((a * a - 3) ** 3 * 256 / (a * a - 4)).pair


def velu_j(a, x, primes):
    """The quotient's j-invariant, by Vélu's formulas on y² = x³ + a·x² + b·x + c, a prime at a time."""
    b, c, x = a.of(1), a.of(0), a.of(x)

    def cubic(t):
        return ((t + a) * t + b) * t + c

    def add(first, second):
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 == x2 and (y1 + y2).pair == (0, 0):
            return None
        slope = (y2 - y1) / (x2 - x1) if x1 != x2 else (x1 * x1 * 3 + a * x1 * 2 + b) / (twist * y1 * 2)
        x3 = twist * slope * slope - a - x1 - x2
        return x3, slope * (x1 - x3) - y1

    for done, prime in enumerate(primes, 1):
        twist, generator = cubic(x), None
        point = (x, a.of(int(twist.pair != (0, 0))))
        for bit in bin(math.prod(primes[done:]))[2:]:
            generator = add(add(generator, generator), point if bit == "1" else None)
        v_sum, w_sum, image, member = a.of(0), a.of(0), x, generator
        for _ in range(prime // 2):
            t = member[0]
            u, v = cubic(t) * 4, (t * t * 3 + a * t * 2 + b) * (1 if prime == 2 else 2)
            v_sum, w_sum = v_sum + v, w_sum + u + t * v
            if done < len(primes):
                image = image + v / (x - t) + u / ((x - t) * (x - t))
            member = add(member, generator)
        b, c, x = b - v_sum * 5, c - a * v_sum * 4 - w_sum * 7, image
    f, g = b - a * a / 3, c - a * b / 3 + a**3 * 2 / 27
    return (f**3 * 6912 / (f**3 * 4 + g * g * 27)).pair


def primes_of(order, side):
    return [q for q, e in side.factors.items() for k in range(1, e + 1) if order % q**k == 0]


def key(lib, scalar):
    return scalar.to_bytes(8 * lib._native.limbs, "little")


def elements(lib, encoded):
    size = 8 * lib._native.limbs
    parts = [int.from_bytes(encoded[i : i + size], "little") for i in range(0, len(encoded), size)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def assert_is_basis(p, a, basis, factors):
    curve, first, second = lifted(p, a, basis)
    order = math.prod(q**e for q, e in factors)
    assert curve.mul(first, order) is curve.mul(second, order) is None
    for prime, _ in factors:
        left, right = (curve.mul(point, order // prime) for point in (first, second))
        assert left and right
        assert right[0] not in ([left[0]] if prime == 2 else kernel_abscissas(curve.a, left[0], prime))


def test_sides_share_out_p_plus_1_and_p_minus_1(toy):
    plus, minus = map(toy.side, SIDES)
    assert (plus.degree, minus.degree, plus.A) == (toy.p + 1, (toy.p - 1) // 2, (6, 0))
    for side in (plus, minus):
        assert_is_basis(toy.p, side.A, side.basis, side.factors.items())


@pytest.mark.parametrize("p", [7, 11, 19, 23, 31, 43, 127, 431])
@pytest.mark.parametrize("a", [0, 6])
def test_bases_exist_over_tiny_fields(p, a):
    for exponent, order in ((p + 1, p + 1), (p - 1, (p - 1) // 2)):
        primes = [q for q in range(2, p) if order % q == 0 and all(q % d for d in range(2, q))]
        factors = [(q, max(e for e in range(10) if order % q**e == 0)) for q in primes]
        assert_is_basis(p, (a, 0), torsion_basis(p, a, exponent, factors), factors)


@pytest.mark.parametrize("name", SIDES)
def test_three_point_ladder_follows_the_group_law(toy, name):
    side = toy.side(name)
    curve, first, second = lifted(toy.p, side.A, side.basis)
    for scalar in (0, 1, 2, 3, 256, side.degree - 1, side.degree, random.Random(1).getrandbits(70)):
        assert toy.ladder3pt(side.A, side.basis, scalar) == abscissa(
            curve.add(first, curve.mul(second, scalar))
        )
        assert toy.xmul(side.A, side.basis[1], scalar) == abscissa(curve.mul(second, scalar))


def check_chain(lib, side, kernel, order):
    """The j-invariant is Vélu's, and the map is a homomorphism into that curve with the right kernel."""
    other = lib.side("p-1" if side.degree % 2 == 0 else "p+1")
    a, (killed, infinity, *images) = lib.chain(side.A, kernel, order, [kernel, None, *other.basis])
    assert (killed, infinity) == (None, None)
    assert lib.j_invariant(a) == j_of(Element(*a, lib.p))
    assert lib.j_invariant(a) == velu_j(Element(*side.A, lib.p), kernel, primes_of(order, side))
    curve, first, second = lifted(lib.p, a, images)
    assert curve.mul(first, other.degree) is curve.mul(second, other.degree) is None


@pytest.mark.parametrize("order", [2, 4, 8, 16, 512, 6, 4 * 81, 8 * 25 * 3])
def test_even_chains_with_kernels_above_every_point_of_order_two_and_four(toy, order):
    side = toy.side("p+1")
    curve, first, second = lifted(toy.p, side.A, side.basis)
    below = set()
    for m, n in ((1, 0), (1, 1), (1, 2), (1, 3), (0, 1), (2, 1)):
        generator = curve.mul(curve.add(curve.mul(first, m), curve.mul(second, n)), side.degree // order)
        below.add(abscissa(curve.mul(generator, order // math.gcd(order, 4))))
        check_chain(toy, side, abscissa(generator), order)
    assert below >= ({(0, 0)} if order % 4 else {(1, 0), (toy.p - 1, 0)})


@pytest.mark.parametrize(
    ("name", "order"), [("p+1", 81), ("p+1", 25 * 229), ("p-1", 49), ("p-1", 7 * 47 * 79)]
)
def test_odd_chains(toy, name, order):
    side = toy.side(name)
    kernel = toy.xmul(side.A, toy.ladder3pt(side.A, side.basis, 5), side.degree // order)
    check_chain(toy, side, kernel, order)


def test_chain_of_one_link_meets_the_vectors_and_of_none_is_the_identity(toy):
    for case in vectors("isogeny", "toy-bsidh-37")["cases"]:
        assert toy.chain(case["A"], case["xP"], case["l"], case["xQ"]) == (case["A_out"], case["xQ_out"])
    assert toy.chain(6, None, 1, [(3, 4)]) == ((6, 0), [(3, 4)])


def test_chain_refuses_what_is_not_its_kernel(toy):
    side = toy.side("p+1")
    for actual, claimed in ((8, 16), (16, 8), (2, 4), (1, 2), (9, 27), (15, 5), (5, 15), (2, 3), (3, 1)):
        with pytest.raises(ValueError, match="order is not"):
            toy.chain(side.A, toy.xmul(side.A, side.basis[0], side.degree // actual), claimed)
    for order in (0, -4, 1024, 13, 3 * 7):
        with pytest.raises(ValueError, match="order is not" if order > 0 else "must be positive"):
            toy.chain(side.A, side.basis[0], order)
    with pytest.raises(ValueError, match="singular"):
        toy.chain(2, 0, 2)


def test_the_quotient_by_the_origin_has_a_model_without_full_two_torsion(toy):
    a = next(a for n in range(9) if toy.fp2.sqrt(toy.fp2.sub(toy.fp2.sqr(a := (n, 1)), 4)) is None)
    assert toy.j_invariant(toy.chain(a, 0, 2)[0]) == velu_j(Element(*a, toy.p), 0, [2])


def test_ints_are_taken_in_the_quadratic_field(toy):
    assert toy.j_invariant(6) == (287496, 0)
    assert (toy.xmul(6, 1, 2), toy.chain(6, None, 1)) == ((0, 0), ((6, 0), []))


def test_exchange_reaches_the_quotient_by_both_kernels(toy):
    sides, scalars = [toy.side(name) for name in SIDES], (123456789, 987654321)
    private = [key(toy, scalar) for scalar in scalars]
    public = [toy.bsidh_public_key(name, secret) for name, secret in zip(SIDES, private, strict=True)]
    shared = toy.bsidh_shared_secret("p+1", private[0], public[1])
    assert shared == toy.bsidh_shared_secret("p-1", private[1], public[0])

    kernels = [toy.ladder3pt(side.A, side.basis, k) for side, k in zip(sides, scalars, strict=True)]
    check_chain(toy, sides[0], kernels[0], sides[0].degree)
    a, (kernel, *images) = toy.chain(6, kernels[0], sides[0].degree, [kernels[1], *sides[1].basis])
    assert images == elements(toy, public[0])
    assert elements(toy, shared) == [velu_j(Element(*a, toy.p), kernel, primes_of(sides[1].degree, sides[1]))]
    # Stored keys depend on the bases.
    assert hashlib.sha256(b"".join(public)).hexdigest()[:16] == "7643bd51d539c53d"


@pytest.mark.parametrize(("name", "rounds", "threads"), [("toy-bsidh-37", 20, 1), ("bsidh-256", 1, 2)])
def test_random_exchanges_agree(name, rounds, threads):
    lib, secrets = library(name), set()
    for _ in range(rounds):
        (plus, plus_public), (minus, minus_public) = (lib.bsidh_keygen(side, threads) for side in SIDES)
        assert lib.bsidh_public_key("p-1", minus) == minus_public
        secrets.add(shared := lib.bsidh_shared_secret("p+1", plus, minus_public))
        assert shared == lib.bsidh_shared_secret("p-1", minus, plus_public, threads)
    assert len(secrets) == rounds


def test_bad_keys_are_refused(toy):
    private, own = toy.bsidh_keygen("p+1")
    _, public = toy.bsidh_keygen("p-1")
    for bad, message in (
        (public[:-1], "48 bytes, not 47"),
        (public[:40] + key(toy, toy.p), "below p"),
        (bytes(48), "singular"),
        (own, "from a private key of the p-1 side"),
        (bytes([public[0] ^ 1]) + public[1:], "not a basis"),
    ):
        with pytest.raises(InvalidKeyError, match=message):
            toy.bsidh_shared_secret("p+1", private, bad)
    assert toy.bsidh_public_key("p+1", key(toy, toy.p))
    with pytest.raises(InvalidKeyError, match="not below the degree"):
        toy.bsidh_public_key("p+1", key(toy, toy.p + 1))
    with pytest.raises(ValueError, match="side must be"):
        toy.bsidh_keygen("alice")


def test_c_chain_keeps_to_its_scratch_and_leaves_outputs_alone_when_cancelled(toy):
    native, side = toy._native, toy.side("p+1")
    codec = Fp2Codec(native)
    order = (native.prime_power * 5)(*side.factors.items())
    needed = ctypes.c_uint64()
    assert native.chain_bytes(needed, None, 1, order, 5) == Status.OK
    scratch = ctypes.create_string_buffer(needed.value)

    def run(available, patience):
        calls = iter(range(patience, -(10**6), -1))
        hook = ctypes_type(PROGRESS_HOOK)(lambda *_: next(calls) <= 0)
        context = native.context(ctypes.addressof(scratch), available, progress=hook)
        curve, points, kernel = codec.pack_curve(6), codec.pack_points([5]), codec.pack_points(side.basis[:1])
        status = native.chain(context, curve, points, 1, curve, kernel, order, 5)
        return status, (codec.unpack_curve(curve), codec.unpack_points(points, 1))

    untouched = ((6, 0), [(5, 0)])
    assert run(needed.value, 10**6) == (Status.OK, toy.chain(6, side.basis[0], side.degree, [5]))
    assert run(needed.value - 1, 10**6) == (Status.ERROR_SCRATCH, untouched)
    assert run(needed.value, 1) == run(needed.value, 12) == (Status.ERROR_CANCELLED, untouched)
    assert not any(scratch.raw)


def render(tmp_path, lines):
    (tmp_path / "spec.toml").write_text(f'name = "trial"\nfamily = "bsidh"\n{lines}\n')
    return render_tree(plan_request(make_request(tmp_path / "spec.toml", "portable", tuning=False)))


def test_spec_without_a_start_curve_gets_one_and_a_warning(tmp_path):
    files = render(tmp_path, 'p = "431"')
    assert b"BSIDH_START_A[2 * FP_BYTES] = {0x06}" in files["src/bsidh_constants.h"]
    assert b"BROKEN IN 2022" in files["include/trial.h"]


@pytest.mark.parametrize(
    ("lines", "reason"), [('p = "433"', "3 mod 4"), ('p = "431"\ndegrees = [3]', "odd prime factor of p-1")]
)
def test_unusable_specs_are_refused(tmp_path, lines, reason):
    with pytest.raises(SpecError, match=reason):
        render(tmp_path, lines)
