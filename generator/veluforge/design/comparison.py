"""Timing the actions of several specs against each other, with as many keys in each."""

import csv
import io
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from veluforge.binding.native import Native
from veluforge.design import optimiser
from veluforge.design.actions import action_workload
from veluforge.design.rules import RULES
from veluforge.errors import InputError
from veluforge.library.cache import cached_library
from veluforge.library.request import Request, make_request
from veluforge.measure.machine import describe_machine
from veluforge.measure.sampling import Samples, interleave
from veluforge.parameters import KeySpace, Parameters

Row = dict[str, Any]

KEY_SPACE_CHOICES = ("auto", "given", "optimised")

_EQUAL_BITS = 0.5
_CONFIDENCE = 0.99
# Where code lands in memory can change its speed by this much, which no number of rounds reveals.
_LEAST_DIFFERENCE = 0.02
# Fewer rounds cannot reach the confidence.
_LEAST_ROUNDS = 8
_MOST_ROUNDS = 1001
_CSV_COLUMNS = ("time", "name", "source", "prime_bits", "backend", "key_space", "rule", "key_bits")


@dataclass(frozen=True)
class _Entrant:
    parameters: Parameters
    request: Request
    native: Native
    spaces: dict[str, KeySpace]  # by time


def common_bits(candidates: Sequence[Parameters]) -> int:
    """The size of the smallest first key space."""
    return max(1, round(min(parameters.key_spaces[0].bits for parameters in candidates)))


def compare(
    candidates: Sequence[Parameters],
    bits: float,
    times: Sequence[str],
    key_spaces: str,
    backend: str,
    seconds: float,
    progress: Callable[[str], None],
    tuning: bool = True,
) -> Row:
    optimiser.check_choice("choice of key spaces", key_spaces, KEY_SPACE_CHOICES)
    if not 0 < seconds < math.inf:
        raise InputError(f"--seconds is {seconds:g}; it must be a positive number")
    goals = [optimiser.make_goal(bits, time, metric="cycles") for time in times]
    entrants = {
        label: _prepare(
            parameters, goals, key_spaces, make_request(parameters.spec, backend, tuning=tuning), progress
        )
        for label, parameters in zip(_labels(candidates), candidates, strict=True)
    }
    rows = []
    for time in times:
        progress(f"timing the {time}-time actions")
        workloads = {
            label: action_workload(one.native, one.spaces[time], one.parameters.start_a or 0, time)
            for label, one in entrants.items()
        }
        samples = interleave(workloads, seconds / len(times), _LEAST_ROUNDS, _MOST_ROUNDS)
        rows += [_describe(label, entrants[label], time) | row for label, row in ranking(samples).items()]
    return {"machine": describe_machine(), "keys": bits, "rows": rows}


def ranking(samples: dict[str, Samples]) -> dict[str, Row]:
    """Fastest first. A verdict is "fastest", "slower", or "tie" for all that the noise hides the order of."""
    first = next(iter(samples.values()))
    # Ratios within a round are free of the machine's drift, as the medians themselves are not.
    order = sorted(samples, key=lambda label: samples[label].over(first).median)
    rows: dict[str, Row] = {}
    for label in order:
        ratios = samples[label].over(samples[order[0]])
        low, high = median_interval(ratios.values)
        is_slower = low is not None and low > 1 and ratios.median > 1 + _LEAST_DIFFERENCE
        rows[label] = {
            "ticks": samples[label].to_json(),
            "ratio": ratios.median,
            "ratio_interval": [low, high],
            "verdict": "slower" if is_slower else "tie",
        }
    if all(rows[label]["verdict"] == "slower" for label in order[1:]):
        rows[order[0]]["verdict"] = "fastest"
    return rows


def median_interval(values: Sequence[float]) -> tuple[float, float] | tuple[None, None]:
    """By the sign test, which assumes nothing of the noise. None if there are too few values."""
    ordered, count = sorted(values), len(values)
    outside, tail = -1, 0
    while 2 * (tail := tail + math.comb(count, outside + 1)) / 2**count <= 1 - _CONFIDENCE:
        outside += 1
    return (ordered[outside], ordered[-1 - outside]) if outside >= 0 else (None, None)


def to_csv(report: Row) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    figures = ("median_ticks", "lower_quartile", "upper_quartile", "ratio", "ratio_low", "ratio_high")
    writer.writerow([*_CSV_COLUMNS, *figures, "verdict", "tuned"])
    for row in report["rows"]:
        cells = [
            *(row[column] for column in _CSV_COLUMNS),
            row["ticks"]["median"],
            *row["ticks"]["quartiles"],
        ]
        cells += [row["ratio"], *row["ratio_interval"], row["verdict"], row["tuned"]]
        writer.writerow(map(_as_text, cells))
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _labels(candidates: Sequence[Parameters]) -> list[str]:
    seen, labels = Counter[str](), []
    for name in (parameters.name for parameters in candidates):
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


def _prepare(
    parameters: Parameters,
    goals: Sequence[optimiser.Goal],
    key_spaces: str,
    request: Request,
    progress: Callable[[str], None],
) -> _Entrant:
    spaces = {}
    for goal in goals:
        if space := _given_space(parameters, goal, key_spaces):
            if goal.time == "constant" and space != parameters.key_spaces[0]:
                request = replace(request, keyspace=space.name)
        else:
            progress(f"{parameters.name}: optimising 2^{goal.bits:g} keys for {goal.time} time")
            space = replace(optimiser.optimise(parameters, goal, request.backend), name="optimised")
            # The variable-time action takes any exponents, so one library serves both.
            if goal.time == "constant":
                request = replace(request, spec=optimiser.spec_with(parameters, space, parameters.name))
        spaces[goal.time] = space
    folder = cached_library(request, lambda stage: progress(f"{parameters.name}: {stage}"))
    return _Entrant(parameters, request, Native(folder), spaces)


def _given_space(parameters: Parameters, goal: optimiser.Goal, key_spaces: str) -> KeySpace | None:
    rules = {"auto": (goal.rule,), "given": RULES, "optimised": ()}[key_spaces]
    written = parameters.key_spaces if parameters.spec.key_spaces or key_spaces == "given" else ()
    return next(
        (space for space in written if space.rule in rules and abs(space.bits - goal.bits) <= _EQUAL_BITS),
        None,
    )


def _describe(label: str, entrant: _Entrant, time: str) -> Row:
    space = entrant.spaces[time]
    return {
        "time": time,
        "name": label,
        "source": entrant.parameters.spec.source,
        "prime_bits": entrant.parameters.bits,
        "backend": entrant.request.backend,
        "tuned": entrant.request.record is not None,
        "key_space": space.name,
        "rule": space.rule,
        "key_bits": space.bits,
        "batch_sizes": space.batch_sizes,
        "batch_bounds": space.batch_bounds,
    }
