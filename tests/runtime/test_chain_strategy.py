"""The quick solvers of a chain's strategy find the optimum of the full search."""

import random
from functools import cache

from support import programs
from veluforge.resources import RUNTIME


def optimum(links):
    @cache
    def cost(start, end):
        def split_at(k):
            own = sum(push for _, push in links[start:k]) + sum(multiply for multiply, _ in links[k:end])
            return own + cost(start, k) + cost(k, end)

        return min(map(split_at, range(start + 1, end)), default=0)

    return cost(0, len(links))


def test_strategies_are_optimal(tmp_path):
    program, rng = tmp_path / "solve", random.Random(0)
    source = programs.PROGRAMS / "chain_strategy.c"
    programs.run([programs.any_compiler(), "-O1", "-iquote", RUNTIME.parent, source, "-o", program])
    for trial in range(120):
        kinds = [(rng.randint(1, 40), rng.randint(1, 40) ** rng.randint(1, 2)) for _ in range(1 + trial % 6)]
        links = [kind for kind in kinds for _ in range(rng.randint(1, 40 // len(kinds)))]
        costs = [cost for link in links for cost in link]
        assert int(programs.run([program, int(len(kinds) == 1), *costs]).stdout) == optimum(links), links
