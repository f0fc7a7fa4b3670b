"""Where a choice in plan.json comes from."""

from typing import Any

from veluforge.plan.record import Contest, Record
from veluforge.plan.steps import Steps

Row = dict[str, Any]

MODEL: Row = {"origin": "model"}


def origin(record: Record | None, name: str, is_recorded: object) -> Row:
    """Of the choice with this `contest_name`. A record of format 1 has no runners-up."""
    if not record or not is_recorded:
        return MODEL
    if not (contest := record.contests.get(name)):
        return {"origin": "measured", "runner_up": None, "margin": None}
    if contest.runner_up is None:
        return MODEL
    return {"origin": "measured", "runner_up": _runner_up(contest), "margin": contest.margin}


def cost_origin(is_recorded: object) -> str:
    return "measured" if is_recorded else "model"


def shape(steps: Steps) -> Row:
    return {"i": steps.i, "j": steps.j, "method": steps.method.name.lower() if steps.j else "velu"}


def schedule(steps: Steps) -> Row:
    return {**shape(steps), "threads": steps.threads, "parts": steps.parts, "slices": steps.slices}


def _runner_up(contest: Contest) -> object:
    other = contest.runner_up
    if isinstance(other, Steps):
        return schedule(other) if other.threads > 1 else shape(other)
    return other
