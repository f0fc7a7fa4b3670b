"""What a vector routine computes, as straight-line operations on the unsigned words in its lanes.

A word is known by its number. Operation k yields the words 2k and 2k + 1, a low and a high part; where it has
one result, the high part is zero. Every operation is an equation over the integers, since a sum that could
wrap fails the proof.
"""

import enum

from veluforge.prover.trace import ProofError

Word = int
ZERO: Word = 0


class Kind(enum.IntEnum):
    CONSTANT = enum.auto()  # low = x, a number
    INPUT = enum.auto()  # low is any number from 0 to x
    SUM = enum.auto()  # low = x + y
    SPLIT = enum.auto()  # low + 2^y*high = x, for a number y and low < 2^y
    PRODUCT = enum.auto()  # low + 2^digit_bits*high = x*y, for low < 2^digit_bits


Operation = tuple[Kind, int, int]


class Circuit:
    """`most[w]` is an upper bound of word w, and `known[w]` its value if that is the same for all inputs."""

    def __init__(self, word_bits: int = 64, digit_bits: int = 52) -> None:
        self.word_bits, self.digit_bits = word_bits, digit_bits
        self.operations: list[Operation] = []
        self.most: list[int] = []
        self.known: dict[Word, int] = {}
        self._shared: dict[Operation, Word] = {}
        self.constant(0)

    def constant(self, number: int) -> Word:
        word = self._once((Kind.CONSTANT, number, 0), number, 0)
        self.known[word] = number
        return word

    def input(self, most: int) -> Word:
        return self._append((Kind.INPUT, most, 0), most, 0) if most else ZERO

    def add(self, x: Word, y: Word) -> Word:
        if x == ZERO or y == ZERO:
            return y if x == ZERO else x
        most = self.most[x] + self.most[y]
        if x in self.known and y in self.known:
            return self.constant(most % (1 << self.word_bits))
        if most >> self.word_bits:
            raise ProofError("a lane may overflow")
        return self._once((Kind.SUM, x, y), most, 0)

    def split(self, x: Word, bits: int) -> tuple[Word, Word]:
        """The lowest `bits` bits of x, and the rest."""
        most, mask = self.most[x], (1 << bits) - 1
        if most <= mask:
            return x, ZERO
        if x in self.known:
            return self.constant(most & mask), self.constant(most >> bits)
        if bits == 0:
            return ZERO, x
        low = self._once((Kind.SPLIT, x, bits), mask, most >> bits)
        return low, low + 1

    def multiply(self, x: Word, y: Word) -> tuple[Word, Word]:
        """Both digits of the product of the lowest digits of x and y."""
        bits = self.digit_bits
        x, y = self.split(x, bits)[0], self.split(y, bits)[0]
        most, mask = self.most[x] * self.most[y], (1 << bits) - 1
        if most == 0 or (x in self.known and y in self.known):
            return self.constant(most & mask), self.constant(most >> bits)
        low = self._once((Kind.PRODUCT, min(x, y), max(x, y)), min(most, mask), most >> bits)
        return low, low + 1

    def bitwise_and(self, x: Word, y: Word) -> Word:
        if x in self.known and y in self.known:
            return self.constant(self.known[x] & self.known[y])
        for word, other in ((x, y), (y, x)):
            mask = self.known.get(other)
            if mask is not None and mask & mask + 1 == 0:
                return self.split(word, mask.bit_length())[0]
        raise ProofError("data may be masked only by a constant 2^k - 1")

    def bitwise_xor(self, x: Word, y: Word) -> Word:
        if x in self.known and y in self.known:
            return self.constant(self.known[x] ^ self.known[y])
        raise ProofError("exclusive or is known only for constants and for clearing a register")

    def _once(self, operation: Operation, most_low: int, most_high: int) -> Word:
        """Equal operations share their words, which pairs the halves of a product and joins equal lanes."""
        word = self._shared.get(operation)
        if word is None:
            word = self._shared[operation] = self._append(operation, most_low, most_high)
        return word

    def _append(self, operation: Operation, most_low: int, most_high: int) -> Word:
        self.operations.append(operation)
        self.most += most_low, most_high
        return len(self.most) - 2
