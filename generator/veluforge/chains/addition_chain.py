"""Addition chains, for raising a field element to a fixed power.

The exponent is read from the top in pieces. A piece is a window whose value is in a table of odd powers, or
a long run of ones, which needs no table: with h the bits read so far, L more ones give (h+1)(2^L - 1) + h.
The best cut into pieces for a table is found exactly, and the table by a local search.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice, pairwise

_SQUARING, _PRODUCT = 4, 5  # costs: a squaring is 0.8 products
_WIDEST_WINDOW = 9
_SHORTEST_RUN = 8


@dataclass(frozen=True)
class Step:
    """r[target] = r[source]^(2^squarings) * r[factor]. The target may be the source or the factor."""

    target: int
    source: int
    squarings: int
    factor: int | None  # None: no product


@dataclass(frozen=True)
class AdditionChain:
    """Register 0 holds x at the start and may be overwritten. The power ends in register `result`."""

    registers: int
    steps: tuple[Step, ...]
    result: int

    @property
    def squarings(self) -> int:
        return sum(step.squarings for step in self.steps)

    @property
    def multiplications(self) -> int:
        return sum(step.factor is not None for step in self.steps)


# How to get each exponent from earlier ones, in order: exponent -> (source, squarings, factor).
_Recipes = dict[int, tuple[int, int, int | None]]
_Table = frozenset[int]


@lru_cache(maxsize=64)
def search(exponent: int, max_registers: int = 32) -> AdditionChain:
    """A cheap chain for x^exponent, without dead steps. The same arguments give the same chain."""
    if exponent < 1 or max_registers < 2:
        raise ValueError("an addition chain needs an exponent of 1 or more and at least 2 registers")
    reader = _Reader(exponent, use_runs=True)
    tables = _ranked_tables(reader, most_entries=max_registers - 1)
    fitting = (chain for chain in map(reader.chain, tables) if chain.registers <= max_registers)
    square_and_multiply = _Reader(exponent, use_runs=False).chain(frozenset({1}))
    return min(
        (*islice(fitting, 8), square_and_multiply),
        key=lambda chain: (_SQUARING * chain.squarings + _PRODUCT * chain.multiplications, chain.registers),
    )


class _Reader:
    """Cuts one exponent into pieces. Positions count bits from the top."""

    def __init__(self, exponent: int, use_runs: bool) -> None:
        self.exponent = exponent
        self.bits = bits = f"{exponent:b}"
        # For each 1, last first: its position, and the (end, value) of each window that starts there.
        self.windows: list[tuple[int, list[tuple[int, int]]]] = []
        self.runs: dict[int, int] = {}  # start -> end
        run_end = 0
        for start in reversed([position for position, bit in enumerate(bits) if bit == "1"]):
            ends = range(start + 1, min(start + _WIDEST_WINDOW, len(bits)) + 1)
            self.windows.append(
                (start, [(end, int(bits[start:end], 2)) for end in ends if bits[end - 1] == "1"])
            )
            if bits[start + 1 : start + 2] != "1":
                run_end = start + 1
            # A run may leave its first few ones to the window before it.
            near_top = start < _WIDEST_WINDOW or "0" in bits[start - _WIDEST_WINDOW : start]
            if use_runs and near_top and run_end - start >= _SHORTEST_RUN:
                self.runs[start] = run_end
        self.run_products = {start: len(_star_chain(end - start)) - 1 for start, end in self.runs.items()}
        self.next_one = [len(bits)] * (len(bits) + 1)
        for position in reversed(range(len(bits))):
            self.next_one[position] = position if bits[position] == "1" else self.next_one[position + 1]

    def cut(self, table: _Table) -> tuple[int, list[tuple[int, int, int]]]:
        """The least cost, but for the table's, and its pieces as (start, end, value); a run has value 0."""
        next_one, length = self.next_one, len(self.bits)
        cost = [0] * (length + 1)  # of the bits from a position on, apart from one squaring a bit
        choice = [(0, 0)] * length
        for start, windows in self.windows:
            best = 1 << 60
            for end, value in windows:
                if value in table:
                    total = cost[next_one[end]] + (_PRODUCT if start else -_SQUARING * end)
                    if total < best:
                        best, choice[start] = total, (end, value)
            if start in self.runs:
                end = self.runs[start]
                products = self.run_products[start] + (2 if start else 0)
                total = cost[next_one[end]] + _PRODUCT * products - _SQUARING
                if total < best:
                    best, choice[start] = total, (end, 0)
            cost[start] = best
        pieces, start = [], 0
        while start < length:
            pieces.append((start, *choice[start]))
            start = next_one[choice[start][0]]
        return cost[0] + _SQUARING * length, pieces

    def chain(self, table: _Table) -> AdditionChain:
        recipes = _table_recipes(table)

        def make(source: int, squarings: int, factor: int | None) -> int:
            value = (source << squarings) + (factor or 0)
            if value != source:
                recipes.setdefault(value, (source, squarings, factor))
            return value

        head = position = 0  # the value and the number of the bits read
        for start, end, value in self.cut(table)[1]:
            if value:
                head = make(head, end - position, value) if head else value
            else:
                head = make(head, start - position, None)
                ones = {1: make(head, 0, 1) if head else 1}  # k -> (head + 1)(2^k - 1)
                for shorter, longer in pairwise(_star_chain(end - start)):
                    ones[longer] = make(ones[shorter], longer - shorter, ones[longer - shorter])
                head = make(ones[end - start], 0, head) if head else ones[end - start]
            position = end
        make(head, len(self.bits) - position, None)
        return _allocate_registers(recipes, self.exponent)


def _ranked_tables(reader: _Reader, most_entries: int) -> list[_Table]:
    """The tables that a local search tried, cheapest first."""
    costs: dict[_Table, int] = {}

    def score(table: _Table) -> tuple[int, _Table]:
        cost, pieces = reader.cut(table)
        used = frozenset({1, *(value for _, _, value in pieces if value)})
        # An unused entry can still be the cheapest way to a used one.
        options = [(cost + _recipes_cost(_table_recipes(kept)), kept) for kept in (used, table)]
        cost, table = min(options, key=lambda option: option[0])
        costs[table] = cost
        return cost, table

    sizes = [*range(1, min(most_entries, 64) + 1)]
    best_cost, best = min((score(frozenset(range(1, 2 * size, 2))) for size in sizes), key=lambda s: s[0])
    counts = Counter(value for _, windows in reader.windows for _, value in windows if value > 1)
    values = sorted(counts, key=lambda value: (-counts[value] * value.bit_length() ** 3, value))
    tries = min(3 * len(values), max(200, 200_000 // len(reader.bits)))
    for value in islice(cycle(values), tries):
        for table in _neighbours(best, value, most_entries):
            cost, table = score(table)
            if cost <= best_cost:
                best_cost, best = cost, table
    return sorted(costs, key=costs.__getitem__)


def _neighbours(table: _Table, value: int, most_entries: int) -> Iterator[_Table]:
    if value in table or len(table) < most_entries:
        yield table ^ {value}
    elif len(table) > 1:
        yield (table - {max(table)}) | {value}


def _table_recipes(table: _Table) -> _Recipes:
    """A short way to every entry, from 1."""
    recipes: _Recipes = {}
    known = {1}

    def halves(value: int) -> int | None:
        return min(
            (part for part in known if value - part in known), key=lambda p: (2 * p != value, p), default=None
        )

    def reach(value: int) -> None:
        if value in known:
            return
        part = halves(value)
        if part is None:
            below = sorted((entry for entry in known if entry < value), reverse=True)
            part = next((entry for entry in below if halves(value - entry)), None)
            if part is None:
                part = value // 2 if value % 2 == 0 else below[0] if 2 * below[0] > value else 1
            reach(part)
            reach(value - part)
        recipes[value] = (part, 1, None) if 2 * part == value else (value - part, 0, part)
        known.add(value)

    for entry in sorted(table):
        reach(entry)
    return recipes


def _recipes_cost(recipes: _Recipes) -> int:
    return sum(
        _SQUARING * squarings + _PRODUCT * (factor is not None) for _, squarings, factor in recipes.values()
    )


@lru_cache(maxsize=1024)
def _star_chain(length: int) -> tuple[int, ...]:
    """1, ..., length, where each term is the one before plus an earlier one: a path in Knuth's power tree."""
    return _power_tree(length.bit_length())[length]


@lru_cache(maxsize=16)
def _power_tree(bits: int) -> dict[int, tuple[int, ...]]:
    paths: dict[int, tuple[int, ...]] = {1: (1,)}
    queue = [1]
    for node in queue:
        for term in paths[node]:
            child = node + term
            if child.bit_length() <= bits and child not in paths:
                paths[child] = (*paths[node], child)
                queue.append(child)
    return paths


def _allocate_registers(recipes: _Recipes, exponent: int) -> AdditionChain:
    """Drop what `exponent` does not need, and reuse each register after the last use of its value."""
    last_use: dict[int, int | None] = {exponent: None}  # value -> the last value made from it
    for value, (source, _, factor) in reversed(recipes.items()):
        if value in last_use:
            last_use.setdefault(source, value)
            last_use.setdefault(factor or source, value)
    register = {1: 0}
    free: set[int] = set()
    count, steps = 1, []
    for value, (source, squarings, factor) in recipes.items():
        if value not in last_use:
            continue
        free.update(
            register[operand] for operand in (source, factor) if operand and last_use[operand] == value
        )
        register[value] = min(free, default=count)
        free.discard(register[value])
        count = max(count, register[value] + 1)
        steps.append(Step(register[value], register[source], squarings, register[factor] if factor else None))
    return AdditionChain(count, tuple(steps), register[exponent])
