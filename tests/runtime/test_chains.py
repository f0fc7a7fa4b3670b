"""Addition and differential chains, replayed on integers."""

import json
import random
from pathlib import Path

import pytest
import sympy

from veluforge.chains import addition_chain, differential_chain

REFERENCE = json.loads((Path(__file__).parents[1] / "vectors" / "parameters.json").read_text())


def checked_chain(exponent, max_registers=32):
    chain = addition_chain.search(exponent, max_registers)
    assert chain.registers <= max_registers
    held, unread = {0: 1}, set()
    for step in chain.steps:
        assert step.squarings > 0 or step.factor is not None
        value = (held[step.source] << step.squarings) + (0 if step.factor is None else held[step.factor])
        unread -= {step.source, step.factor}
        assert step.target not in unread, "a dead step"
        unread.add(step.target)
        held[step.target] = value
    assert held[chain.result] == exponent
    assert unread <= {chain.result}, "a dead step"
    assert sorted(held) == list(range(chain.registers))
    assert chain.squarings + chain.multiplications <= exponent.bit_length() + exponent.bit_count() - 2
    return chain


def test_every_small_exponent():
    for exponent in range(1, 1100):
        checked_chain(exponent)


@pytest.mark.parametrize("max_registers", [2, 3, 4, 7, 32])
def test_random_exponents_with_runs(max_registers):
    rng = random.Random(max_registers)
    for _ in range(25):
        pieces = [
            rng.choice("01") * rng.choice([1, 1, 1, 2, 3, 8, 9, 17, 70]) for _ in range(rng.randrange(30))
        ]
        checked_chain(int("1" + "".join(pieces), 2), max_registers)


def test_csidh_512_inversion_is_short():
    chain = checked_chain(int(REFERENCE["csidh-512"]["p"]) - 2)
    assert chain.squarings + chain.multiplications <= 604


@pytest.mark.parametrize(
    "p", [2**255 - 19, 5 * 2**248 - 1, 27 * 2**500 - 1, 2**521 - 1, 63 * 2**4084 - 1], ids=int.bit_length
)
def test_sparse_primes_need_few_products(p):
    for exponent in (p - 2, (p - 1) // 2, (p + 1) // 4):
        chain = checked_chain(exponent)
        assert chain.squarings <= exponent.bit_length()
        assert chain.multiplications <= 22


def test_the_largest_builtin_prime():
    assert checked_chain(int(REFERENCE["sqale-9216"]["p"]) - 2).multiplications < 9216 / 6.5


@pytest.mark.parametrize("arguments", [(0,), (-3,), (5, 1)])
def test_impossible_addition_chains_are_refused(arguments):
    with pytest.raises(ValueError, match="addition chain"):
        addition_chain.search(*arguments)


def end_of(chain):
    assert chain.bits >> chain.length == 0
    a, b, c = 1, 2, 3
    for k in range(chain.length):
        a, b, c = (a, c, a + c) if chain.bits >> k & 1 else (b, c, b + c)
    return c


def test_differential_chains_are_shortest():
    shortest, level = {}, [(1, 2)]
    for length in range(19):
        for a, b in level:
            shortest.setdefault(a + b, length)
        level = [(kept, a + b) for a, b in level for kept in (a, b) if kept + a + b < 6500]
    for degree in sympy.primerange(3, 6500):
        chain = differential_chain.search(degree)
        assert (end_of(chain), chain.length) == (degree, shortest[degree])
    assert differential_chain.search(587).length == 12


def test_differential_chains_for_large_degrees():
    rng = random.Random(1)
    samples = [sympy.prevprime(rng.randrange(2 ** (bits - 1), 2**bits)) for bits in [*range(14, 33)] * 3]
    for degree in [321193, 6548911, 2**32 - 5, *samples]:
        chain = differential_chain.search(degree)
        assert end_of(chain) == degree
        assert chain.length <= 1.5 * degree.bit_length() + 1


@pytest.mark.parametrize("degree", [-3, 1, 2, 10, 2**32 + 15])
def test_impossible_differential_chains_are_refused(degree):
    with pytest.raises(ValueError, match="odd prime"):
        differential_chain.search(degree)
