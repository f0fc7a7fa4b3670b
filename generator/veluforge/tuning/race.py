"""Finding the fastest candidate with a noisy timer.

Heats pick a challenger, which then meets the favourite on fresh samples, so that luck in the heats counts for
nothing. Only samples taken side by side are compared, and only by rank or median.
"""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from veluforge.measure.sampling import shuffled

Candidate = TypeVar("Candidate")

# A challenger must be this much faster in so many pairs that a coin would do as well with this probability.
MARGIN = 0.005
_SIGNIFICANCE = 0.02
_HOPELESS_DEFICIT = 3
_LEAST_PAIRS, _MOST_PAIRS = 9, 40


@dataclass(frozen=True)
class Result(Generic[Candidate]):
    """`margin` is the share by which the runner-up took longer. A lone candidate has neither."""

    winner: Candidate
    runner_up: Candidate | None = None
    margin: float = 0


def race(
    candidates: Sequence[Candidate],
    sample: Callable[[Candidate], float],
    budget: int,
    margin: float = MARGIN,
) -> Result[Candidate]:
    """The first candidate, unless another clearly beats it. Takes about `budget` samples."""
    favourite = candidates[0]
    challenger = _heats(candidates, sample, 2 * budget // 3)
    pairs = min(max(budget // 4, _LEAST_PAIRS), _MOST_PAIRS)
    if challenger is None:
        return Result(favourite)
    is_beaten, ratio = _duel(challenger, favourite, sample, pairs, margin)
    return (
        Result(challenger, favourite, 1 / ratio - 1)
        if is_beaten
        else Result(favourite, challenger, ratio - 1)
    )


def _heats(
    candidates: Sequence[Candidate], sample: Callable[[Candidate], float], budget: int
) -> Candidate | None:
    """The best but for the first, by dropping the slower half after each heat."""
    running, shuffler = list(range(1, len(candidates))), random.Random(0)
    heats = (len(running) - 1).bit_length()
    rounds: list[dict[int, float]] = []
    while len(running) > 1:
        for _ in range(max(1, budget // (heats * len(running)))):
            rounds.append({index: sample(candidates[index]) for index in shuffled(running, shuffler)})
        paces = [statistics.median(times[index] for index in running) for times in rounds]
        score = {
            index: statistics.median_low(
                times[index] / pace for times, pace in zip(rounds, paces, strict=True)
            )
            for index in running
        }
        running = sorted(running, key=score.__getitem__)[: (len(running) + 1) // 2]
    return candidates[running[0]] if running else None


def _duel(
    challenger: Candidate,
    favourite: Candidate,
    sample: Callable[[Candidate], float],
    pairs: int,
    margin: float,
) -> tuple[bool, float]:
    """Whether the challenger wins, and its median time over the favourite's.

    It is a sign test that stops as soon as the answer is clear. The two take turns to go first.
    """
    wins, ratios = 0, []
    for played in range(1, pairs + 1):
        if played % 2:
            new, old = sample(challenger), sample(favourite)
        else:
            old, new = sample(favourite), sample(challenger)
        ratios.append(new / old)
        wins += new < (1 - margin) * old
        if sum(math.comb(played, k) for k in range(wins, played + 1)) <= _SIGNIFICANCE * 2**played:
            return True, statistics.median(ratios)
        if played - 2 * wins >= _HOPELESS_DEFICIT:
            break
    return False, statistics.median(ratios)
