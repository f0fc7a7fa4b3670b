"""The steps that the degrees of a batch share, so that an isogeny's time does not show which one it has."""

from dataclasses import dataclass
from itertools import accumulate

from veluforge.parameters import KeySpace
from veluforge.plan.costs import tick_costs
from veluforge.plan.planner import Plan, isogeny_model
from veluforge.plan.steps import Steps

# A strategy with two points pushes this many through its average isogeny.
_TYPICAL_POINTS = 3


@dataclass(frozen=True)
class BatchPlan:
    first: int  # among the spec's degrees
    degrees: tuple[int, ...]
    bound: int
    steps: Steps  # they fit the least degree
    push_products: int


def plan_batches(plan: Plan, space: KeySpace) -> list[BatchPlan]:
    field = plan.fields["fp"]
    model = isogeny_model(tick_costs(plan.parameters, plan.backend), "fp", field.crossovers)
    planned = {isogeny.degree: isogeny for isogeny in field.isogenies}
    batches = []
    starts = accumulate(space.batch_sizes, initial=0)
    for first, width, bound in zip(starts, space.batch_sizes, space.batch_bounds, strict=False):
        degrees = plan.parameters.degrees[first : first + width]
        if degrees == (2,) or bound == 0:
            steps, push = Steps(), 0
        elif width == 1 and degrees[0] in planned:
            steps, push = planned[degrees[0]].schedules[1], planned[degrees[0]].push_products
        else:
            steps = min(model.ranked(degrees[0]), key=lambda s: model.cost(degrees[-1], s, _TYPICAL_POINTS))
            push = model.push_products(degrees[-1], steps)
        batches.append(BatchPlan(first, degrees, bound, steps, push))
    return batches
