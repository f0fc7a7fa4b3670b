"""One measured figure, and its goal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from veluforge.measure.counts import Counts
from veluforge.measure.sampling import Samples

SPEED_UP = "times as fast"


class UnavailableError(Exception):
    """Why some rows cannot be measured here."""


@dataclass(frozen=True)
class Goal:
    bound: float
    at_least: bool

    def is_met(self, value: float) -> bool:
        return value >= self.bound if self.at_least else value <= self.bound

    def __str__(self) -> str:
        return f"{'>=' if self.at_least else '<='} {self.bound:g}"


def at_least(bound: float) -> Goal:
    return Goal(bound, at_least=True)


def at_most(bound: float) -> Goal:
    return Goal(bound, at_least=False)


@dataclass(frozen=True)
class Figure:
    """`figure` has one value for each round. `goals` are by back end. A comma ends a name in `beside`."""

    what: str
    figure: Samples
    unit: str
    goals: Mapping[str, Goal] = field(default_factory=dict)
    ours: Samples | None = None
    beside: str | None = None
    theirs: Samples | None = None
    estimate: bool = False
    counts: Counts | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "what": self.what,
            "figure": self.figure.median,
            "quartiles": self.figure.quartiles,
            "rounds": len(self.figure.values),
            "unit": self.unit,
            "ours": self.ours and self.ours.median,
            "beside": self.beside,
            "theirs": self.theirs and self.theirs.median,
            "estimate": self.estimate,
            "products": self.counts and self.counts.products,
        }

    def describe(self, backend: str) -> str:
        parts = [f"{self.what}: {'an estimated ' * self.estimate}{self.figure.median:.3g} {self.unit}"]
        if self.beside:
            parts.append(f"beside {self.beside}")
        if goal := self.goals.get(backend):
            parts.append(f"goal {goal} {'met' if goal.is_met(self.figure.median) else 'MISSED'}")
        return "; ".join(parts)


def speed_up(
    what: str,
    ours: Samples,
    beside: str,
    theirs: Samples,
    goals: Mapping[str, Goal],
    counts: Counts | None = None,
    *,
    estimate: bool = False,
) -> Figure:
    return Figure(what, theirs.over(ours), SPEED_UP, goals, ours, beside, theirs, estimate, counts)
