"""The vector prover's algebra on random programs with tiny words, where every input is tried."""

import itertools
import math
import random
from collections import Counter

import pytest

from support.circuits import evaluate
from veluforge.prover.trace import ProofError
from veluforge.prover.vector.algebra import rewrite
from veluforge.prover.vector.circuit import Circuit

WORD_BITS, DIGIT_BITS = 6, 2
D = 2**DIGIT_BITS


class Program:
    """Builds a circuit, and beside it what a processor would hold in each word for every input."""

    def __init__(self, rng):
        self.rng, self.circuit = rng, Circuit(WORD_BITS, DIGIT_BITS)
        ranges = [rng.choice([1, D - 1, D - 1, D + 2]) for _ in range(3)]
        self.inputs = [self.circuit.input(most) for most in ranges]
        self.cases = list(itertools.product(*(range(most + 1) for most in ranges)))
        self.held = dict(zip(self.inputs, zip(*self.cases, strict=True), strict=True))

    def note(self, word, operation, *operands):
        values = tuple(operation(*(self.held[x][i] for x in operands)) for i in range(len(self.cases)))
        assert self.held.setdefault(word, values) == values
        return word

    def constant(self, number):
        return self.note(self.circuit.constant(number), lambda: number)

    def add(self, x, y):
        return self.note(self.circuit.add(x, y), lambda a, b: (a + b) % 2**WORD_BITS, x, y)

    def split(self, x, bits):
        low, high = self.circuit.split(x, bits)
        return self.note(low, lambda a: a % 2**bits, x), self.note(high, lambda a: a >> bits, x)

    def multiply(self, x, y):
        low, high = self.circuit.multiply(x, y)
        self.note(low, lambda a, b: a * b % D, x, y)
        return low, self.note(high, lambda a, b: (a % D) * (b % D) // D, x, y)

    def pick(self):
        return self.rng.choice(list(self.held))

    def extend(self):
        rng, x, y = self.rng, self.pick(), self.pick()
        match rng.randrange(7):
            case 0:
                self.constant(rng.choice([0, 1, D - 1, rng.randrange(2**WORD_BITS)]))
            case 1 | 2:
                self.add(x, y)
            case 3:
                self.split(x, rng.randrange(WORD_BITS + 1))
            case 4:
                self.multiply(x, y)
            case 5:
                self.note(self.circuit.bitwise_and(x, y), int.__and__, x, y)
            case 6:
                # A step of Montgomery's reduction, which clears the column only with the right factor.
                quotient = self.multiply(x, self.constant(rng.randrange(D)))[0]
                low, _ = self.multiply(quotient, self.constant(rng.randrange(D)))
                self.split(self.add(x, low), rng.choice([1, DIGIT_BITS, DIGIT_BITS, 3]))


def test_no_false_claim_follows():
    rng, seen = random.Random(0), Counter()
    for _ in range(1000):
        program = Program(rng)
        for _ in range(rng.randrange(1, 9)):
            try:
                program.extend()
            except ProofError:
                seen["refused"] += 1
        for i in rng.sample(range(len(program.cases)), 4):
            values = evaluate(program.circuit, dict(zip(program.inputs, program.cases[i], strict=True)))
            assert all(values[word] == held[i] for word, held in program.held.items())
        for _ in range(10):
            check_a_goal(rng, program, seen)
    assert min(seen[kind] for kind in ("refused", "exact", "congruent", "tight")) > 50


def check_a_goal(rng, program, seen):
    words = [rng.choice(list(program.held)[-4:]), *(program.pick() for _ in range(rng.randrange(3)))]
    terms = [(rng.choice([1, -1, 3]) << rng.choice([0, 0, 1, 2, 2, 4]), word) for word in words]
    x, y = sorted(rng.choices(program.inputs, k=2))
    factor = rng.choice([0, 0, -1, -D])
    held = program.held
    totals = [
        sum(weight * held[word][i] for weight, word in terms) + factor * held[x][i] * held[y][i]
        for i in range(len(program.cases))
    ]
    remainder = rewrite(program.circuit, terms, {(x, y): factor})
    least, most = remainder.interval()
    assert least <= min(totals) and max(totals) <= most
    seen["exact"] += least == most
    seen["tight"] += least < most == max(totals)
    for modulus in 3, 5, 7:
        congruent = rewrite(program.circuit, terms, {(x, y): factor}, modulus)
        if remainder.is_multiple_of(modulus) or congruent.is_multiple_of(modulus):
            assert math.gcd(*totals) % modulus == 0
            seen["congruent"] += any(totals)


@pytest.mark.parametrize(("kept_bits", "offset"), [(DIGIT_BITS, 0), (DIGIT_BITS, 1), (1, 0)])
def test_a_column_counts_as_cleared_only_if_it_is(kept_bits, offset):
    """x + 3x + offset, where the second x keeps only its lowest bits."""
    program = Program(random.Random(0))
    x = program.add(*program.inputs[:2])
    low, _ = program.multiply(program.split(x, kept_bits)[0], program.constant(D - 1))
    rest, _ = program.split(program.add(program.add(x, low), program.constant(offset)), DIGIT_BITS)
    is_cleared = not any(program.held[rest])
    assert is_cleared == ((kept_bits, offset) == (DIGIT_BITS, 0))
    assert (rewrite(program.circuit, [(1, rest)]).interval() == (0, 0)) == is_cleared
