"""The methods of stepping on ordinary curves, for plan.json."""

from veluforge.emit.origins import MODEL, Row
from veluforge.families.crs.plan import Direction, WalkPlan
from veluforge.plan.planner import Plan


def directions(plan: Plan) -> list[Row]:
    return [_row(plan, way) for pair in plan.protocol_as(WalkPlan).directions for way in pair if way.costs]


def _row(plan: Plan, way: Direction) -> Row:
    row = {"degree": way.degree, "eigenvalue": way.eigenvalue, "bound": way.bound}
    choice = {**row, "method": way.method.name.lower(), "extension": way.extension}
    timed = plan.record.step_ticks.get(way.degree, {}).get(way.eigenvalue, {}) if plan.record else {}
    others = [method for method in way.costs if method != way.method]
    # A method that the model put far behind was not timed, so the model chose.
    if not others or timed.keys() != way.costs.keys():
        return choice | MODEL
    best, other = (way.costs[method].of(way.bound // 2 + 1) for method in (way.method, others[0]))
    return choice | {
        "origin": "measured",
        "runner_up": others[0].name.lower(),
        "margin": round(other / best - 1, 4),
    }
