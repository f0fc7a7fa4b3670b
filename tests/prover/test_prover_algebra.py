"""The prover's algebra on words of a few bits, where every input can be tried: it proves nothing false."""

import itertools
import random
from collections import Counter

import pytest

from support.traces import evaluate, total
from veluforge.prover.cases import prove
from veluforge.prover.trace import AtMost, Congruent, ProofError, Trace, Value, polynomial


class Program:
    """Random multi-word arithmetic on two inputs, in which some carries go astray."""

    def __init__(self, rng):
        self.rng, self.trace = rng, Trace(rng.choice([2, 2, 3]))
        self.radix = self.trace.radix
        self.limbs = 2 if self.radix == 4 else rng.choice([1, 1, 1, 2])
        self.p = rng.randrange(3, min(self.radix**self.limbs, 24), 2)
        self.ranges = [range(rng.choice([0, 0, 0, -self.p]), self.p), range(self.p)]
        self.a, self.b = (self.trace.input(span[0], span[-1]) for span in self.ranges)
        self.fault_rate = rng.choice([0, 0, 0.03, 0.1])

    def chain(self, left, right, sign, length):
        words, carry = [], 0
        for x, y in itertools.islice(zip(left + [0] * length, right + [0] * length, strict=False), length):
            carry = 0 if self.rng.random() < self.fault_rate else carry
            word, carry = self.trace.split(sign * self.radix, (1, x), (sign, y), (sign, carry))
            words.append(word)
        return words, carry

    def add_row(self, words, factor, operand, length):
        lows, highs = zip(*(self.trace.split(self.radix, (1, factor, word)) for word in operand), strict=True)
        return self.chain(self.chain(words, list(lows), 1, length)[0], [0, *highs], 1, length)[0]

    def length_near(self, words):
        return max(1, len(words) + self.rng.choice([-1, 0, 0, 0, 1, 1]))

    def run(self):
        """The words of a result, and a scale and products such that scale*result is meant to be their sum."""
        rng, trace = self.rng, self.trace
        a, b = (trace.words(x, self.limbs + (rng.random() < 0.2)) for x in (self.a, self.b))
        p, scale = trace.words(self.p, self.limbs), 1
        if rng.random() < 0.5:
            words, goal = [], [(1, self.a, self.b)]
            for i, factor in enumerate(b):
                words[i:] = self.add_row(words[i:], factor, a, len(a) + 1)
        else:
            sign = rng.choice([1, -1])
            (words, carry), goal = self.chain(a, b, sign, self.length_near(a)), [(1, self.a), (sign, self.b)]
            if sign < 0:
                mask = trace.split(-self.radix, (-1, carry))[0]
                words, _ = self.chain(words, [trace.bitwise("and", mask, x) for x in p], 1, len(words))
        for action in rng.choices(["divide", "divide", "reduce", "reduce", "negate", "quotient"], k=3):
            if action == "divide" and len(words) > 1:
                factor = trace.split(self.radix, (pow(-self.p, -1, self.radix), words[0]))[0]
                words = self.add_row(words, factor, p, max(2, self.length_near(words)))[1:]
                scale *= self.radix
            elif action == "reduce":
                smaller, borrow = self.chain(words, p, -1, len(words))
                pairs = zip(words[: self.length_near(words)], smaller, strict=False)
                words = [
                    y if borrow == 0 else x if borrow == 1 else trace.select(borrow, x, y) for x, y in pairs
                ]
            elif action == "negate" and rng.random() < 0.3:
                words, borrow = self.chain(words, b, -1, len(words))
                mask = trace.split(-self.radix, (-1, borrow))[0]
                flipped = [trace.bitwise("xor", word, mask) for word in words]
                words, _ = self.chain(flipped, [mask] * len(words), -1, len(words))
            elif action == "quotient" and rng.random() < 0.3:
                estimate = trace.split(2, (1, words[-1]))[1]
                words = self.add_row(words, estimate, trace.words(-self.p, len(words)), len(words))
        return words, scale, goal


def is_proved(trace, claim):
    try:
        prove(trace, [claim])
    except ProofError:
        return False
    return True


@pytest.mark.parametrize("programs", [400, pytest.param(4000, marks=pytest.mark.slow)])
def test_no_false_claim_is_proved(programs):
    outcomes = Counter()
    for seed in range(programs):
        program = Program(random.Random(seed))
        trace, (words, scale, goal) = program.trace, program.run()
        runs = [evaluate(trace, inputs) for inputs in itertools.product(*program.ranges)]
        for sign in 1, -1:
            result = polynomial(trace.weighted(words, sign))
            most = max(total(result, values) for values in runs)
            assert not is_proved(trace, AtMost(result, most - 1, "")), seed
            outcomes["tight bound"] += is_proved(trace, AtMost(result, most, ""))
        for index, values in list(enumerate(zip(*runs, strict=True)))[-6:]:
            if values[0] is not None and any(value % 2 for value in values):
                assert not is_proved(trace, Congruent(polynomial([(1, Value(index))]), 2, "")), seed
        error = polynomial([*trace.weighted(words, -scale), *goal])
        errors = {total(error, values) for values in runs}
        for modulus in 0, program.p, trace.radix ** len(words), 2 * trace.radix ** len(words):
            true = all((value % modulus if modulus else value) == 0 for value in errors)
            proved = is_proved(trace, Congruent(error, modulus, ""))
            assert true or not proved, seed
            outcomes["proved" if proved else "missed" if true else "false"] += 1
    print(outcomes)
    assert min(outcomes["tight bound"], outcomes["proved"], outcomes["false"]) > programs // 5
