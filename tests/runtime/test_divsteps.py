"""Inversion and the Legendre symbol by divsteps, against GMP."""

import random

import gmpy2
import pytest

from support.routines import LARGE_PRIMES, NOT_X86, Compiled, divsteps_sources, edge_operands, seeded_prime
from veluforge.chains.divsteps import divsteps_constants


def check(folder, p, operands, compiler=None, flags=()):
    code = Compiled(folder, p, divsteps_sources(p), compiler, flags)
    scale = code.radix**2 % p
    for a in operands:
        x, r = code.element(a), code.element()
        assert code.legendre(x) == gmpy2.jacobi(a, p), a
        code.invert(r, x)
        code.invert(x, x)
        assert int(r) == int(x) == (scale * gmpy2.invert(a, p) % p if a else 0), a


def awkward_operands(p, count=300):
    """Edges, powers of two and values near simple fractions of p, which give the most lopsided matrices."""
    rng, bits = random.Random(p), p.bit_length()
    powers = [1 << k for k in range(0, bits, bits // count + 1)]
    fractions = [
        p * rng.randrange(1, 50) // rng.randrange(1, 50) + rng.randrange(-2, 3) for _ in range(count)
    ]
    short = [rng.getrandbits(rng.randrange(1, bits)) << rng.randrange(bits) for _ in range(count)]
    values = powers + [x - 1 for x in powers] + fractions + short
    return edge_operands(p, count) + [sign * x % p for x in values for sign in (1, -1)]


@pytest.mark.parametrize("p", [3, 5, 7, 17, 419, 839, 8191])
def test_every_element_of_tiny_fields(tmp_path, p):
    check(tmp_path, p, range(p))


# 26 and 52 bits fill their batches; multiples of 60 fill the digits, and of 64 the limbs.
@pytest.mark.parametrize("bits", [26, 52, 60, 61, 64, 65, 120, 121, 128, 256, 257, 511, 512, 513, 960, 1024])
def test_awkward_operands(tmp_path, bits):
    p = seeded_prime(bits)
    check(tmp_path, p, awkward_operands(p, 150))


@pytest.mark.parametrize("p", [2**64 - 59, 2**120 - 119, 2**255 - 19, 5 * 2**248 - 1, 2**521 - 1], ids=hex)
@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("gcc", []), ("gcc", NOT_X86), ("clang", ["-DWORD_PLAIN_C"])],
    ids=["gcc", "gcc not x86", "clang plain"],
)
def test_sparse_primes_with_gcc_and_plain_c(tmp_path, p, compiler, flags):
    check(tmp_path, p, awkward_operands(p, 100), compiler, flags)


@pytest.mark.slow
@pytest.mark.parametrize("p", LARGE_PRIMES, ids=int.bit_length)
def test_large_primes(tmp_path, p):
    check(tmp_path, p, awkward_operands(p, 40))


@pytest.mark.slow
@pytest.mark.parametrize("bits", [26, 64, 120, 513])
@pytest.mark.parametrize("plain", [[], ["-DWORD_PLAIN_C"]], ids=["native", "plain"])
def test_nothing_overflows(tmp_path, bits, plain):
    p = seeded_prime(bits)
    flags = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", *plain]
    check(tmp_path, p, awkward_operands(p, 3000), "gcc", flags)


@pytest.mark.parametrize(("bits", "steps"), [(256, 590), (521, 1201)])
def test_step_count_is_the_published_bound_rounded_up(bits, steps):
    assert steps <= 60 * divsteps_constants(seeded_prime(bits)).batches < steps + 60
