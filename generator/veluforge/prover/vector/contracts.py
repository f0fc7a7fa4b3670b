"""The contracts of ifma_kernels.h, stated from p alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from veluforge.prover.trace import ProofError
from veluforge.prover.vector.algebra import Products, rewrite
from veluforge.prover.vector.circuit import Circuit, Word
from veluforge.prover.vector.storage import LANES

_DIGIT_BITS = 52
_D = 1 << _DIGIT_BITS
_ANY_WORD = 2**64 - 1
_ANY_COLUMN = 2**63 - 1
_LEAST_WIDE_LIMBS = 9

Numbers = Mapping[str, Sequence[Word]]


@dataclass(frozen=True)
class Argument:
    """`given` holds the greatest value of each word on entry, and is empty for what is no input."""

    name: str
    length: int
    given: Sequence[int] = ()
    writable: bool = False
    is_result: bool = False


@dataclass(frozen=True)
class VectorContract:
    """`check` takes the inputs and the results, and returns what it proved or raises ProofError.

    Each of `overlaps` names the inputs that are the same object as the first argument. Inputs that are only
    the same as each other need no case of their own, since independent words may be equal.
    """

    arguments: Sequence[Argument]
    check: Callable[[Circuit, Numbers, Numbers], str]
    one_lane: bool
    overlaps: Sequence[tuple[str, ...]] = ((),)


def digit_count(p: int) -> int:
    least, count = max(4 * p, 1 << 64 * _limb_count(p)), 1
    while _D**count < least:
        count += 1
    return count


def vector_contracts(p: int) -> dict[str, VectorContract]:
    """By the name of the routine without the library's prefix."""
    goals = _Goals(p)
    return _in_lanes(goals) | (_across_lanes(goals) if _limb_count(p) >= _LEAST_WIDE_LIMBS else {})


def _limb_count(p: int) -> int:
    return (p.bit_length() + 63) // 64


def _input(name: str, given: Sequence[int]) -> Argument:
    return Argument(name, len(given), given)


def _result(name: str, length: int, given: Sequence[int] = ()) -> Argument:
    return Argument(name, length, given, writable=True, is_result=True)


def _in_lanes(goals: "_Goals") -> dict[str, VectorContract]:
    m = goals.m
    a, b = (_input(name, [_D - 1] * m) for name in "ab")
    r, work, columns = _result("r", m), Argument("work", m, writable=True), [_ANY_COLUMN] * (2 * m)
    return {
        "lanes_mul": VectorContract([r, a, b, work], goals.reduces, True, [(), ("a",), ("b",), ("a", "b")]),
        "lanes_sqr": VectorContract([r, a, work], goals.reduces, True, [(), ("a",)]),
        "lanes_acc_mul": VectorContract([_result("t", 2 * m), a, b], goals.multiplies, True),
        "lanes_acc_muladd": VectorContract([_result("t", 2 * m, columns), a, b], goals.accumulates, True),
        "lanes_acc_reduce": VectorContract([r, _input("t", columns), work], goals.reduces, True),
    }


def _across_lanes(goals: "_Goals") -> dict[str, VectorContract]:
    def padded(words: list[int], filler: int) -> list[int]:
        return words + [filler] * (-len(words) % LANES)

    digits, columns = padded([_D - 1] * goals.m, 0), padded([_ANY_COLUMN] * (2 * goals.m + 1), _ANY_WORD)
    a, b, t, r = (
        _input("a", digits),
        _input("b", digits),
        _result("t", len(columns)),
        _result("r", len(digits)),
    )
    return {
        "wide_acc_mul": VectorContract([t, a, b], goals.multiplies, False),
        "wide_acc_sqr": VectorContract([t, a], goals.multiplies, False),
        "wide_acc_reduce": VectorContract([r, _input("t", columns)], goals.folds, False),
    }


class _Goals:
    def __init__(self, p: int) -> None:
        self.p, self.m = p, digit_count(p)

    def reduces(self, circuit: Circuit, inputs: Numbers, results: Numbers) -> str:
        r, q = results["r"], _D**self.m
        text = f"r*Q = {'t' if 't' in inputs else _product_name(inputs)} + q*p"
        terms = _weighted(r, q) + _weighted(inputs.get("t", ()), -1)
        remainder = rewrite(circuit, terms, self._minus_product(inputs) if "a" in inputs else None)
        _require(remainder.is_multiple_of(self.p), text)
        least, most = remainder.interval()
        _require(least >= 0 and most < q * self.p, "0 <= q < Q")
        _require(_below(circuit, r[:-1], _D), "that the words of r before its last are digits")
        return f"{text}, 0 <= q < Q, r in digits"

    def multiplies(self, circuit: Circuit, inputs: Numbers, results: Numbers) -> str:
        t, text = results["t"], f"t = {_product_name(inputs)}"
        _require(rewrite(circuit, _weighted(t), self._minus_product(inputs)).interval() == (0, 0), text)
        _require(_below(circuit, t, 2 * self.m * _D), "that every column is below 2m*D")
        _require(_below(circuit, t[2 * self.m :], 1), "that t ends in zeros")
        return f"{text}, columns < 2m*D"

    def accumulates(self, circuit: Circuit, inputs: Numbers, results: Numbers) -> str:
        before, after = inputs["t"], results["t"]
        terms = _weighted(after) + _weighted(before, -1)
        _require(rewrite(circuit, terms, self._minus_product(inputs)).interval() == (0, 0), "t += a*b")
        for old, new in zip(before, after, strict=True):
            least, most = rewrite(circuit, [(1, new), (-1, old)]).interval()
            _require(least >= 0 and most < 2 * self.m * _D, "that every column grows by less than 2m*D")
        return "t += a*b, columns grow by < 2m*D"

    def folds(self, circuit: Circuit, inputs: Numbers, results: Numbers) -> str:
        r, t, q = results["r"], inputs["t"][: 2 * self.m + 1], _D**self.m
        remainder = rewrite(circuit, _weighted(r, q) + _weighted(t, -1), modulus=self.p)
        _require(remainder.is_multiple_of(self.p), "r*Q = t mod p")
        # Scaled by Q, the weights stay whole numbers through the divisions by D.
        _require(rewrite(circuit, _weighted(r, q)).interval()[1] < 2 * self.p * q, "r < 2p")
        _require(_below(circuit, r, 2**63 + 2**62), "that every column is below 2^63 + 2^62")
        _require(_below(circuit, r[self.m :], 1), "that r ends in zeros")
        return "r*Q = t mod p, r < 2p, columns < 2^63 + 2^62"

    def _minus_product(self, inputs: Numbers) -> Products:
        """-a*b, or -a*a where there is no b."""
        weights = [-(1 << _DIGIT_BITS * place) for place in range(2 * self.m)]
        products: dict[tuple[Word, Word], int] = {}
        for i, x in enumerate(inputs["a"][: self.m]):
            for j, y in enumerate(inputs.get("b", inputs["a"])[: self.m]):
                pair = min(x, y), max(x, y)
                products[pair] = products[pair] + weights[i + j] if pair in products else weights[i + j]
        return products


def _product_name(inputs: Numbers) -> str:
    return "a*b" if "b" in inputs else "a*a"


def _weighted(words: Sequence[Word], factor: int = 1) -> list[tuple[int, Word]]:
    return [(factor << _DIGIT_BITS * place, word) for place, word in enumerate(words)]


def _below(circuit: Circuit, words: Sequence[Word], limit: int) -> bool:
    return all(circuit.most[word] < limit for word in words)


def _require(shown: bool, claim: str) -> None:
    if not shown:
        raise ProofError(f"cannot show {claim}")
