"""The results file: the latest run of each suite on each back end."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from veluforge.errors import InputError

Finding = dict[str, Any]

_SIGNIFICANT_DIGITS = 5


@dataclass(frozen=True)
class Run:
    suite: str
    backend: str
    date: str
    machine: dict[str, Any]
    findings: list[Finding]
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Results:
    runs: tuple[Run, ...] = ()

    def with_run(self, new: Run, suites: list[str]) -> "Results":
        """In the order of `suites`. Runs of any other suite are dropped."""
        kept = [run for run in self.runs if (run.suite, run.backend) != (new.suite, new.backend)]
        known = (run for run in (*kept, new) if run.suite in suites)
        return Results(tuple(sorted(known, key=lambda run: (suites.index(run.suite), run.backend))))

    def findings(self, suite: str | None = None, backend: str = "asm") -> Iterator[Finding]:
        for run in self.runs:
            if run.backend == backend and suite in (None, run.suite):
                yield from run.findings

    def to_text(self) -> str:
        """JSON with a line for each finding, so that a change reads well."""
        blocks = []
        for run in self.runs:
            head = asdict(run)
            lines = ",\n".join(f"  {json.dumps(_rounded(finding))}" for finding in head.pop("findings"))
            blocks.append(f' {json.dumps(head)[:-1]}, "findings": [\n{lines}\n ]}}')
        return "[\n" + ",\n".join(blocks) + "\n]\n"


def parse_results(text: str, path: Path) -> Results:
    try:
        return Results(tuple(Run(**run) for run in json.loads(text)))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a results file ({error}); restore it or delete it") from None


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value
