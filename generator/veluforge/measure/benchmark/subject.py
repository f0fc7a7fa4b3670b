"""The library under measurement, and what the parts of its benchmark share."""

from typing import Any

from veluforge.binding.native import Native
from veluforge.binding.opening import open_library
from veluforge.library.cache import cached_library
from veluforge.library.generation import plan_request
from veluforge.library.request import Request
from veluforge.measure.counts import Counter
from veluforge.measure.harness import ticks_per_second
from veluforge.measure.sampling import calibrate
from veluforge.measure.workloads import field_operation
from veluforge.plan.costs import tick_costs
from veluforge.plan.planner import isogeny_model, main_field
from veluforge.plan.steps import Steps

Row = dict[str, Any]


class Subject:
    def __init__(self, request: Request) -> None:
        self.plan = plan_request(request)
        self.library = open_library(cached_library(request))
        self.native = Native(self.library.directory)
        self.counter = Counter(request)
        self.field = main_field(self.plan.parameters)
        costs = tick_costs(self.plan.parameters, self.plan.backend)
        self.model = isogeny_model(costs, self.field, self.plan.fields[self.field].crossovers)
        self.skipped: list[Row] = []
        _, product_ticks = calibrate(field_operation(self.native, "fp", "mul"))
        self._seconds_per_cost = product_ticks / costs.mul / ticks_per_second()

    def expected_seconds(self, degree: int, steps: Steps) -> float:
        """The model's figure for an isogeny, scaled by a measured multiplication."""
        return self.model.cost(degree, steps) * self._seconds_per_cost

    def skip(self, what: str, reason: str) -> None:
        self.skipped.append({"what": what, "reason": reason})


def steps_row(steps: Steps) -> Row:
    return {**vars(steps), "method": steps.method.name.lower() if steps.j else "velu"}
