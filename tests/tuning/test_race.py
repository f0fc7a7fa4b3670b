"""The tuner's selection, against a simulated noisy timer."""

import math
import random

import pytest

from veluforge.tuning.race import race

TRIALS = 200


class NoisyTimer:
    """A machine whose speed jumps by up to 2×, with 2% jitter, and one sample in ten interrupted."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.pace = 1
        self.samples = 0

    def __call__(self, cost):
        self.samples += 1
        if self.rng.random() < 0.03:
            self.pace = self.rng.uniform(1, 2)
        interruption = self.rng.uniform(1.3, 20) if self.rng.random() < 0.1 else 1
        return cost * self.pace * interruption * math.exp(self.rng.gauss(0, 0.02))


def winners(costs, budget, **options):
    return [race(costs, NoisyTimer(seed), budget, **options).winner for seed in range(TRIALS)]


@pytest.mark.parametrize("position", [1, 7, 19])
def test_a_candidate_that_is_clearly_best_wins_from_any_position(position):
    costs = [100 + n for n in range(20)]
    costs[position] = 90
    assert winners(costs, 300).count(90) >= 0.95 * TRIALS


def test_the_mean_loss_against_the_true_best_is_small():
    losses = []
    for seed in range(TRIALS):
        rng = random.Random(-seed)
        costs = [rng.uniform(100, 130) for _ in range(24)]
        losses.append(race(costs, NoisyTimer(seed), 300).winner / min(costs) - 1)
    assert sum(losses) / TRIALS < 0.01


@pytest.mark.parametrize(
    ("costs", "winner", "runner_up"), [([100, 130, 110], 100, 110), ([110, 130, 100], 100, 110)]
)
def test_a_result_has_the_runner_up_and_its_margin(costs, winner, runner_up):
    result = race(costs, lambda cost: cost, 60)
    assert (result.winner, result.runner_up, result.margin) == (winner, runner_up, pytest.approx(0.1))


def test_the_favourite_stays_among_equals():
    costs = [100 + n / 1000 for n in range(20)]
    assert winners(costs, 300).count(100) >= 0.93 * TRIALS


@pytest.mark.parametrize("budget", [16, 40, 300])
def test_a_slower_candidate_hardly_ever_displaces_the_favourite(budget):
    assert winners([100, 104, 105, 106], budget).count(100) >= 0.99 * TRIALS


def test_a_large_gain_is_mostly_found_on_the_least_budget():
    assert winners([100, 110, 70, 105], 16).count(70) >= 0.65 * TRIALS


def test_a_gain_below_the_margin_does_not_count():
    assert winners([100, 98], 300, margin=0.05).count(100) >= 0.99 * TRIALS
    assert winners([100, 85], 300, margin=0.05).count(85) >= 0.95 * TRIALS


def test_a_machine_that_keeps_speeding_up_favours_nobody():
    paces = (0.99**n for n in range(10**4))
    assert race([100, 100.1, 100.2, 100.3], lambda cost: cost * next(paces), 300).winner == 100


@pytest.mark.parametrize(("count", "budget"), [(1, 16), (2, 16), (10, 40), (24, 300)])
def test_the_budget_holds_roughly(count, budget):
    for seed in range(20):
        timer = NoisyTimer(seed)
        race([100 + n / 10 for n in range(count)], timer, budget)
        assert timer.samples <= 1.2 * budget + 12
