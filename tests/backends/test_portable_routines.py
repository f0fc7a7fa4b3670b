"""The portable back end against Python's integers."""

import random

import pytest

from support.routines import (
    LARGE_PRIMES,
    NOT_X86,
    PREFIX,
    Compiled,
    check_contract,
    edge_operands,
    routine_sources,
    seeded_prime,
)
from veluforge.backends.portable.sources import portable_routines

PRIMES = {
    "3": 3,
    "419": 419,
    "2^64-59": 2**64 - 59,
    "2^64+13": 2**64 + 13,
    "2^128-159": 2**128 - 159,
    "2^255-19": 2**255 - 19,
    "2^256-189": 2**256 - 189,
    "2^521-1": 2**521 - 1,
    "2^500+55": 2**500 + 55,
    "2^448-2^224-1": 2**448 - 2**224 - 1,
    "2^1279-1": 2**1279 - 1,
    # The quotient estimate changes form at 31 and 95 bits, and unrolling stops after 1024.
    **{f"{bits} bits": seeded_prime(bits) for bits in (31, 32, 63, 95, 511, 512, 513, 1024, 1025)},
}


def check(folder, p, compiler=None, flags=(), operands=None):
    routines = Compiled(folder, p, routine_sources(p, portable_routines(PREFIX, p)), compiler, flags)
    check_contract(routines, operands)

    # Any integer in the accumulator's range, above all those where the quotient estimate is nearly wrong.
    rng, bound, radix = random.Random(p), p * p << 30, routines.radix
    values = [bound, bound - 1, 1, p, radix - 1, radix] + [rng.randrange(bound) for _ in range(50)]
    for _ in range(50):
        multiple = rng.randrange(bound // (p * radix) + 1) * p
        values += [(multiple + step) * radix for step in (-1, 0, 1)]
    unit = pow(radix, -1, p)
    for t in (sign * value for value in values if abs(value) <= bound for sign in (1, -1)):
        assert routines.reduced(routines.accumulator(t)) == t * unit % p, t


@pytest.mark.parametrize("name", PRIMES)
def test_routines_agree_with_integers(tmp_path, name):
    check(tmp_path, PRIMES[name])


@pytest.mark.parametrize("name", ["419", "2^128-159", "1025 bits"])
@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("gcc", []), ("gcc", NOT_X86), ("gcc", ["-DWORD_PLAIN_C"]), ("clang", ["-DWORD_PLAIN_C"])],
    ids=["gcc", "gcc not x86", "gcc plain", "clang plain"],
)
def test_other_compilers_and_plain_c(tmp_path, name, compiler, flags):
    check(tmp_path, PRIMES[name], compiler, flags)


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("bits", [64 * limbs + side for limbs in range(1, 18) for side in (-1, 0, 1)])
def test_both_sides_of_limb_boundaries(tmp_path, bits, compiler):
    check(tmp_path, seeded_prime(bits), compiler)


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("p", LARGE_PRIMES, ids=int.bit_length)
def test_large_primes(tmp_path, p, compiler):
    check(tmp_path, p, compiler, operands=edge_operands(p)[1::2])
