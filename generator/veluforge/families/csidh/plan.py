"""The steps that the degrees of a batch share, so that an isogeny's time does not show which one it has."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from veluforge.api.status import Method
from veluforge.keyspace.rules import rule_named
from veluforge.parameters import KeySpace
from veluforge.plan.costs import tick_costs
from veluforge.plan.isogeny_model import IsogenyModel
from veluforge.plan.planner import IsogenyPlan, Plan, isogeny_model
from veluforge.plan.steps import NEVER, Crossovers, Steps
from veluforge.registry.backends import backend_named, scalar_backend

# A strategy with two points pushes this many through its average isogeny.
_TYPICAL_POINTS = 3

LANES_CROSSOVERS = Crossovers(karatsuba_from=NEVER)


@dataclass(frozen=True)
class BatchPlan:
    first: int  # among the spec's degrees
    degrees: tuple[int, ...]
    bound: int
    steps: Steps  # they fit the least degree
    push_products: int


@dataclass(frozen=True)
class ActionPlan:
    batches: Sequence[BatchPlan]
    # Under the deterministic rule: each step of a batch, as a batch of the degrees that it can have.
    # These then have the steps, and the batches none.
    slots: Sequence[BatchPlan] = ()
    batches_in_lanes: Sequence[BatchPlan] = ()  # for eight keys at once, if the back end takes them


Span = tuple[int, int, int]  # the first degree's index, the width and the bound


def plan_action(plan: Plan) -> ActionPlan:
    assert plan.key_space
    spans, degrees = list(_spans(plan.key_space)), plan.parameters.degrees
    if rule_named(plan.key_space.rule).is_deterministic:
        slots = ((first + t, width - bound + 1, 1) for first, width, bound in spans for t in range(bound))
        batches = [BatchPlan(n, degrees[n : n + width], bound, Steps(), 0) for n, width, bound in spans]
        return ActionPlan(batches, slots=_scalar_batches(plan, slots))
    in_lanes = plan.parameters.limbs <= backend_named(plan.backend).most_limbs_for_keys_in_lanes
    return ActionPlan(_scalar_batches(plan, spans), (), _batches_in_lanes(plan, spans) if in_lanes else ())


def _spans(space: KeySpace) -> Iterable[Span]:
    return zip(accumulate(space.batch_sizes, initial=0), space.batch_sizes, space.batch_bounds, strict=False)


def _scalar_batches(plan: Plan, spans: Iterable[Span]) -> list[BatchPlan]:
    field = plan.fields["fp"]
    model = isogeny_model(tick_costs(plan.parameters, plan.backend), "fp", field.crossovers)
    return _batches(
        plan, spans, model, {isogeny.degree: isogeny for isogeny in field.isogenies}, lambda _: True
    )


def _batches_in_lanes(plan: Plan, spans: Iterable[Span]) -> list[BatchPlan]:
    """The operations on eight keys in lanes have about the ratios of those on one in scalar code."""
    model = isogeny_model(tick_costs(plan.parameters, scalar_backend(plan.backend)), "fp", LANES_CROSSOVERS)
    return _batches(plan, spans, model, {}, lambda steps: steps.method != Method.TREE)


def _batches(
    plan: Plan,
    spans: Iterable[Span],
    model: IsogenyModel,
    planned: Mapping[int, IsogenyPlan],
    allowed: Callable[[Steps], bool],
) -> list[BatchPlan]:
    batches = []
    for first, width, bound in spans:
        degrees = plan.parameters.degrees[first : first + width]
        if degrees == (2,) or bound == 0:
            steps, push = Steps(), 0
        elif width == 1 and degrees[0] in planned:
            steps, push = planned[degrees[0]].schedules[1], planned[degrees[0]].push_products
        else:
            candidates = filter(allowed, model.ranked(degrees[0]))
            steps = min(candidates, key=lambda s: model.cost(degrees[-1], s, _TYPICAL_POINTS))
            push = model.push_products(degrees[-1], steps)
        batches.append(BatchPlan(first, degrees, bound, steps, push))
    return batches
