"""Measuring the steps of each batch of the constant-time action, and the costs that its strategies weigh."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from veluforge.api.status import MAX_DEGREE
from veluforge.binding.native import Native
from veluforge.chains.torsion import make_torsion
from veluforge.families.csidh.plan import (
    LANES_CROSSOVERS,
    TYPICAL_POINTS,
    ActionPlan,
    BatchPlan,
    batch_model,
    ranked_steps,
)
from veluforge.keyspace.rules import rule_named
from veluforge.measure.builds import Build
from veluforge.measure.harness import Calls
from veluforge.measure.workloads import random_exponents
from veluforge.plan.planner import Plan
from veluforge.plan.record import BatchRecord, Record, contest_name
from veluforge.plan.steps import Steps
from veluforge.registry.backends import backend_named
from veluforge.tuning import candidates
from veluforge.tuning.degrees import LONGEST_PUSH_SECONDS, TICKS_PER_SECOND
from veluforge.tuning.findings import Yardstick, push_products, with_contest
from veluforge.tuning.judges import Bench

# The most that one batch's race should take.
_RACE_SECONDS = 0.5
_YARDSTICK_DEGREES = 8
_KEYS_AT_ONCE = 8


def tune_batches(
    plan: Plan, bench: Bench, record: Record, progress: Callable[[str, float], None]
) -> Iterator[Record]:
    action = plan.protocol_as(ActionPlan)
    # Products in lanes are not counted.
    in_lanes = () if bench.product_costs else action.batches_in_lanes
    for key, batches in (("batches", action.slots or action.batches), ("batches_in_lanes", in_lanes)):
        stepping = [batch for batch in batches if batch.push_products and batch.degrees[-1] <= MAX_DEGREE]
        if not stepping:
            continue
        tuner = _BatchTuner(plan, bench, record, key)
        for done, batch in enumerate(stepping):
            progress(f"{key.replace('_', ' ')}: degrees from {batch.degrees[0]}", done / len(stepping))
            yield (record := tuner.with_batch(record, batch))


class _BatchTuner:
    def __init__(self, plan: Plan, bench: Bench, record: Record, key: str) -> None:
        """`key` is where in a record the results go."""
        assert plan.key_space
        self._bench, self._key, self._in_lanes = bench, key, key == "batches_in_lanes"
        crossovers = LANES_CROSSOVERS if self._in_lanes else record.fields["fp"].crossovers
        self._model = batch_model(plan, bench.product_costs, crossovers)
        self._tick_model = batch_model(plan, None, crossovers)
        rule = rule_named(plan.key_space.rule)
        points = 1 if rule.is_deterministic else rule.sides
        self._yardstick = chain_yardstick(plan, bench.native, points, self._in_lanes)

    def with_batch(self, record: Record, batch: BatchPlan) -> Record:
        span, judge = (batch.degrees[0], batch.degrees[-1]), self._bench.judge
        known = getattr(record, self._key)
        is_slow = self._tick_model.cost(span[1], batch.steps) > LONGEST_PUSH_SECONDS * TICKS_PER_SECOND
        if span in known or is_slow:
            return record
        if len(batch.degrees) == 1 and not self._in_lanes:
            own, steps = None, record.fields["fp"].steps.get(span[0], {}).get(1, batch.steps)
        else:
            cost = partial(self._model.cost, span[1], points=TYPICAL_POINTS)
            choices = candidates.promising(ranked_steps(self._model, batch.degrees), cost)
            race = judge.best(choices, lambda each: self._isogeny(batch, each, TYPICAL_POINTS), _RACE_SECONDS)
            own = steps = race.winner
            record = with_contest(record, contest_name(self._key, span), race)
        assert self._yardstick
        push = push_products(judge, partial(self._isogeny, batch, steps), self._yardstick)
        found: dict[str, Any] = {self._key: {**known, span: BatchRecord(own, push)}}
        return replace(record, **found)

    def _isogeny(self, batch: BatchPlan, steps: Steps, points: int) -> Calls:
        native = self._bench.native
        plan = native.steps(**vars(steps), **vars(self._model.crossovers))
        return Calls(
            (native.rehearse_batch, batch.first, len(batch.degrees), plan, points, self._in_lanes),
            checked=True,
        )


def chain_yardstick(plan: Plan, native: Native, points: int, in_lanes: bool) -> Yardstick | None:
    """The differential chains of the greatest degrees. None if there is no odd degree."""
    factors = [factor for factor in make_torsion(plan.parameters).primes if factor.position is not None]
    factors = [factor for factor in factors if factor.prime <= MAX_DEGREE][-_YARDSTICK_DEGREES:]
    calls = [(native.rehearse_batch, factor.position, 1, None, points, in_lanes) for factor in factors]
    products = points * sum(factor.chain_products for factor in factors)
    return (Calls(*calls, checked=True), products) if factors else None


def headlines(build: Build) -> Iterator[tuple[str, Callable[[Any], object]]]:
    key = random_exponents(build.native, random.Random(0))
    yield "variable-time action", lambda lib: lib.action(lib.start_A, key)
    pair = build.library.keygen(seed=bytes(32))
    yield "constant-time exchange", lambda lib: lib.shared_secret(*pair)
    in_lanes = build.native.limbs <= backend_named(build.library.backend).most_limbs_for_keys_in_lanes
    if in_lanes and not build.native.manifest.is_deterministic:
        yield f"{_KEYS_AT_ONCE} exchanges at once", lambda lib: lib.shared_secrets([pair] * _KEYS_AT_ONCE)
