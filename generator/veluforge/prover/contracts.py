"""What each routine must do, stated from the modulus alone."""

import enum
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from veluforge.prover.trace import AtMost, Claim, Congruent, Number, Product, Trace, polynomial

_WORD_BITS = 64
_MOST_PRODUCTS = 2**30

Words = Mapping[str, Sequence[Number]]
# For each argument, the object that holds it and its offset there in bytes.
Layout = tuple[tuple[int, int], ...]


class Role(enum.Enum):
    IN = enum.auto()
    OUT = enum.auto()
    IN_OUT = enum.auto()


@dataclass(frozen=True)
class Argument:
    """A pointer to `limbs` words. An input's value lies within `bounds`, or is anything if there are none."""

    name: str
    limbs: int
    role: Role
    bounds: tuple[int, int] | None = None

    def initial(self, trace: Trace) -> tuple[Number, Sequence[Number]]:
        """An arbitrary input: its value, and its words."""
        value = trace.input(*(self.bounds or (0, trace.radix**self.limbs - 1)))
        return value, trace.words(value, self.limbs)


@dataclass(frozen=True)
class Contract:
    """`claims` takes the inputs' values and the outputs' words, by name.

    `effect` belongs to a subroutine. From the inputs' words it makes output words of which the claims, and
    nothing else, are known. It stands in for a call once the claims are proved.
    """

    arguments: tuple[Argument, ...]
    claims: Callable[[Trace, Mapping[str, Number], Words], list[Claim]]
    effect: Callable[[Trace, Words], Words] | None = None
    in_place: bool = False
    # A library may do without the routine.
    optional: bool = False

    def layouts(self) -> Iterator[Layout]:
        """Each way in which inputs may be outputs. Inputs that are each other need no layout of their own."""
        outputs = [i for i, argument in enumerate(self.arguments) if argument.role is not Role.IN]
        choices = [
            [i, *outputs] if self.in_place and argument.role is Role.IN else [i]
            for i, argument in enumerate(self.arguments)
        ]
        for objects in itertools.product(*choices):
            yield tuple((place, 0) for place in objects)


def routine_contracts(p: int) -> dict[str, Contract]:
    """The contracts of kernels.h, by the name that follows PREFIX_kernel_."""
    n = -(-p.bit_length() // _WORD_BITS)
    radix, wide = 1 << _WORD_BITS * n, 2 * n + 1
    a, b = (Argument(name, n, Role.IN, (0, p - 1)) for name in "ab")
    r, total, difference = (Argument(name, n, Role.OUT) for name in ("r", "sum", "difference"))
    t, u, v = Argument("t", wide, Role.OUT), Argument("u", wide, Role.IN), Argument("v", wide, Role.IN)
    signed = Argument("t", wide, Role.IN, (-_MOST_PRODUCTS * p * p, _MOST_PRODUCTS * p * p))
    wrap = 1 << _WORD_BITS * wide

    def element(trace: Trace, out: Words, name: str, factor: int, text: str, *goal: Product) -> list[Claim]:
        return [
            _equals(trace.weighted(out[name], factor), goal, p, f"{text} modulo p"),
            AtMost(polynomial(trace.weighted(out[name])), p - 1, f"{name} < p"),
        ]

    def accumulator(trace: Trace, out: Words, modulus: int, text: str, *goal: Product) -> list[Claim]:
        return [_equals(trace.weighted(out["t"]), goal, modulus, text)]

    return {
        "mul": Contract(
            (r, a, b),
            lambda trace, x, out: element(trace, out, "r", radix, "r*R = a*b", (1, x["a"], x["b"])),
            in_place=True,
        ),
        "sqr": Contract(
            (r, a),
            lambda trace, x, out: element(trace, out, "r", radix, "r*R = a*a", (1, x["a"], x["a"])),
            in_place=True,
        ),
        "add": Contract(
            (r, a, b),
            lambda trace, x, out: element(trace, out, "r", 1, "r = a + b", (1, x["a"]), (1, x["b"])),
            in_place=True,
        ),
        "sub": Contract(
            (r, a, b),
            lambda trace, x, out: element(trace, out, "r", 1, "r = a - b", (1, x["a"]), (-1, x["b"])),
            in_place=True,
        ),
        "addsub": Contract(
            (total, difference, a, b),
            lambda trace, x, out: [
                *element(trace, out, "sum", 1, "sum = a + b", (1, x["a"]), (1, x["b"])),
                *element(trace, out, "difference", 1, "difference = a - b", (1, x["a"]), (-1, x["b"])),
            ],
            in_place=True,
            optional=True,
        ),
        "acc_mul": Contract(
            (t, a, b), lambda trace, x, out: accumulator(trace, out, 0, "t = a*b", (1, x["a"], x["b"]))
        ),
        "acc_muladd": Contract(
            (Argument("t", wide, Role.IN_OUT), a, b),
            lambda trace, x, out: accumulator(trace, out, wrap, "t += a*b", (1, x["t"]), (1, x["a"], x["b"])),
        ),
        "acc_add": Contract(
            (t, u, v),
            lambda trace, x, out: accumulator(trace, out, wrap, "t = u + v", (1, x["u"]), (1, x["v"])),
            in_place=True,
        ),
        "acc_sub": Contract(
            (t, u, v),
            lambda trace, x, out: accumulator(trace, out, wrap, "t = u - v", (1, x["u"]), (-1, x["v"])),
            in_place=True,
        ),
        "acc_reduce": Contract(
            (r, signed), lambda trace, x, out: element(trace, out, "r", radix, "r*R = t", (1, x["t"]))
        ),
    }


def part_contract(name: str, p: int) -> Contract | None:
    """The contract that a subroutine's name after PREFIX_part_ announces, if it announces one."""
    match = re.fullmatch(r"(mul|sqr|redc)_([1-9][0-9]{0,2})", name)
    if match is None:
        return None
    size = int(match[2])
    if match[1] == "redc":
        return _reduction(size, p % (1 << _WORD_BITS * size))
    return _product(size, "a", "b" if match[1] == "mul" else "a")


def _product(size: int, left: str, right: str) -> Contract:
    inputs = [Argument(name, size, Role.IN) for name in sorted({left, right})]

    def claims(trace: Trace, x: Mapping[str, Number], out: Words) -> list[Claim]:
        return [_equals(trace.weighted(out["r"]), [(1, x[left], x[right])], 0, f"r = {left}*{right}")]

    def effect(trace: Trace, words: Words) -> Words:
        x = {name: trace.join(limbs) for name, limbs in words.items()}
        product, _ = trace.split(trace.radix ** (2 * size), (1, x[left], x[right]))
        return {"r": trace.words(product, 2 * size)}

    return Contract((Argument("r", 2 * size, Role.OUT), *inputs), claims, effect)


def _reduction(size: int, p_low: int) -> Contract:
    radix = 1 << _WORD_BITS * size

    def claims(trace: Trace, x: Mapping[str, Number], out: Words) -> list[Claim]:
        goal = [(1, x["t"]), *trace.weighted(out["m"], p_low)]
        return [_equals(trace.weighted(out["r"], radix), goal, 0, "r*B = t + m*(p mod B)")]

    def effect(trace: Trace, words: Words) -> Words:
        m = trace.input(0, radix - 1)
        _, quotient = trace.split(radix, *trace.weighted(words["t"]), (p_low, m), exact=True)
        return {"m": trace.words(m, size), "r": trace.words(quotient, size)}

    arguments = Argument("r", size, Role.OUT), Argument("t", size, Role.IN), Argument("m", size, Role.OUT)
    return Contract(arguments, claims, effect)


def _equals(left: Sequence[Product], right: Sequence[Product], modulus: int, text: str) -> Claim:
    negated = tuple((-coefficient, first, second) for coefficient, first, second in polynomial(right))
    return Congruent(polynomial(left) + negated, modulus, text)
