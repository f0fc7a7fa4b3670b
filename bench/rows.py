"""One figure of the benchmark, with the samples behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from veluforge.timing.counts import Counts
from veluforge.timing.sampling import Samples
from veluforge.timing.wording import with_quartiles

HEADING = ("what", "ours", "beside", "theirs", "figure", "goal", "", "products")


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
class Row:
    """`figure` has one value for each round. `goals` are by back end."""

    what: str
    figure: Samples
    unit: str
    goals: Mapping[str, Goal] = field(default_factory=dict)
    ours: Samples | None = None
    beside: str | None = None
    theirs: Samples | None = None
    estimate: bool = False
    counts: Counts | None = None

    def to_json(self, backend: str) -> dict[str, Any]:
        goal = self.goals.get(backend)
        return {
            "what": self.what,
            "figure": self.figure.to_json(),
            "unit": self.unit,
            "goal": goal and str(goal),
            "met": goal and goal.is_met(self.figure.median),
            "ours": self.ours and self.ours.to_json(),
            "beside": self.beside,
            "theirs": self.theirs and self.theirs.to_json(),
            "estimate": self.estimate,
            "counts": self.counts and self.counts.to_json(),
        }


def speed_up(
    what: str,
    ours: Samples,
    beside: str,
    theirs: Samples,
    goals: Mapping[str, Goal],
    counts: Counts | None = None,
    *,
    estimate: bool = False,
) -> Row:
    return Row(what, theirs.over(ours), "times as fast", goals, ours, beside, theirs, estimate, counts)


def cells(row: dict[str, Any]) -> tuple[object, ...]:
    """A row's JSON under HEADING."""
    mark, figure = "~" * row["estimate"], row["figure"]
    spread = " ({:.2f} to {:.2f})".format(*figure["quartiles"]) if len(figure["samples"]) > 1 else ""
    return (
        row["what"],
        with_quartiles(row["ours"]) if row["ours"] else "",
        row["beside"] or "",
        mark + with_quartiles(row["theirs"]) if row["theirs"] else "",
        f"{mark}{figure['median']:.2f}".removesuffix(".00" * (not spread)) + f"{spread} {row['unit']}",
        row["goal"] or "",
        {None: "", True: "met", False: "MISSED"}[row["met"]],
        row["counts"]["products"] if row["counts"] else "",
    )
