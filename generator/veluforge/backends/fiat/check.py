"""A test that parsed functions do arithmetic modulo this prime. It catches the wrong file; it is no proof."""

import random
from collections.abc import Callable, Sequence

from veluforge.backends.fiat.syntax import Expression, Input, Operation, Output, Program, Statement, Target
from veluforge.errors import CheckError
from veluforge.limbs import limb_count

_WORD = 1 << 64
_RANDOM_PAIRS = 4

_RESULTS: dict[str, Callable[..., tuple[int, ...]]] = {
    "+": lambda a, b: ((a + b) % _WORD,),
    "&": lambda a, b: (a & b,),
    "mulx": lambda a, b: (a * b % _WORD, a * b >> 64),
    "addcarryx": lambda carry, a, b: ((a + b + carry) % _WORD, a + b + carry >> 64),
    "subborrowx": lambda borrow, a, b: ((a - b - borrow) % _WORD, int(a < b + borrow)),
    "cmovznz": lambda flag, a, b: (b if flag else a,),
}


def check_against_prime(program: Program, p: int) -> None:
    limbs = limb_count(p)
    unit = pow(_WORD, -limbs, p)
    rng = random.Random(p)
    pairs = [(0, 0), (0, 1), (1, p - 1), (p - 1, p - 1)]
    pairs += [(rng.randrange(p), rng.randrange(p)) for _ in range(_RANDOM_PAIRS)]
    for a, b in pairs:
        expected = {"mul": a * b * unit, "square": a * a * unit, "add": a + b, "sub": a - b}
        for name, body in program.items():
            if _run(body, (a, b), limbs) != expected[name] % p:
                raise CheckError(
                    f"Fiat-Crypto's {name} gives wrong results for this prime, so it is not used"
                )


def _run(body: Sequence[Statement], arguments: Sequence[int], limbs: int) -> int:
    words: dict[Expression | Target, int] = {
        Input(k, i): (argument >> 64 * i) % _WORD
        for k, argument in enumerate(arguments, start=1)
        for i in range(limbs)
    }

    def results(value: Expression) -> tuple[int, ...]:
        if isinstance(value, Operation):
            return _RESULTS[value.name](*(results(operand)[0] for operand in value.operands))
        return (value if isinstance(value, int) else words[value],)

    for statement in body:
        words.update(zip(statement.targets, results(statement.value), strict=True))
    return sum(words[Output(i)] << 64 * i for i in range(limbs))
