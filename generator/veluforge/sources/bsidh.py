"""What the bsidh family adds to a library."""

from collections.abc import Mapping

from veluforge.plan.planner import Plan
from veluforge.sources.addition import Addition


def addition(plan: Plan, common: Mapping[str, object]) -> Addition:
    return Addition()
