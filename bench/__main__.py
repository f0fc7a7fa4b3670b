"""python -m bench [SUITE...] [--json FILE]"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench import commands, fields, isogenies, protocols, sparse
from bench.rows import HEADING, Row, UnavailableError, cells
from bench.setting import Setting
from veluforge.cli.console import print_table, say
from veluforge.errors import InputError, VeluforgeError
from veluforge.files import write_atomically
from veluforge.library.request import make_request
from veluforge.timing.machine import describe_machine
from veluforge.timing.wording import machine_line

Suite = Callable[[Setting], Iterator[Row | UnavailableError]]

_USUAL: tuple[Suite, ...] = (
    fields.fields,
    isogenies.isogeny,
    protocols.actions,
    protocols.exchange,
    protocols.large_exchanges,
    fields.large_fields,
    sparse.sparse_primes,
    isogenies.large_degrees,
    isogenies.threads,
    isogenies.growth,
    isogenies.bsidh,
    commands.build,
    commands.tuning,
)
SUITES = {suite.__name__.replace("_", "-"): suite for suite in (*_USUAL, commands.large_tuning)}


def main() -> None:
    parser = _parser()
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.suites if name not in SUITES]:
        parser.error(f"unknown suite {unknown[0]!r}; the choices are {', '.join(SUITES)}")
    names = arguments.suites or [name for name, suite in SUITES.items() if suite in _USUAL]
    try:
        backend = make_request("csidh-512", arguments.backend, tuning=False).backend
        report = run(names, Setting(backend, arguments.seconds, arguments.highctidh), arguments.json)
    except VeluforgeError as error:
        say(f"error: {error}")
        sys.exit(error.exit_status)
    print(f"{backend} back end; {machine_line(report['machine'])}")
    print(
        "A figure is the median over the rounds. ~ marks an ESTIMATE: the peer was not run, but scaled from"
    )
    print("the yardstick, which is one highctidh-512 key exchange.\n")
    print_table(HEADING, map(cells, report["rows"]))
    for skipped in report["skipped"]:
        print(f"\nSkipped in {skipped['suite']}: {skipped['reason']}")


def run(names: list[str], setting: Setting, path: Path | None) -> dict[str, Any]:
    """The file is written after each suite, so that an interrupted run keeps what it had."""
    report: dict[str, Any] = {
        "backend": setting.backend,
        "machine": describe_machine(),
        "rows": [],
        "skipped": [],
    }
    _save(report, path)
    for name in names:
        for result in _results(SUITES[name], setting):
            if isinstance(result, Row):
                report["rows"].append({"suite": name, **result.to_json(setting.backend)})
                say(f"{name}: {result.what}: {result.figure.median:.2f} {result.unit}")
            elif (skipped := {"suite": name, "reason": str(result)}) not in report["skipped"]:
                report["skipped"].append(skipped)
        _save(report, path)
    return report


def _results(suite: Suite, setting: Setting) -> Iterator[Row | UnavailableError]:
    try:
        yield from suite(setting)
    except UnavailableError as error:
        yield error


def _save(report: dict[str, Any], path: Path | None) -> None:
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(report).encode() + b"\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Time Veluforge beside its peers.",
        epilog="suites:\n" + "\n".join(f"  {name:<16} {suite.__doc__}" for name, suite in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every sample here")
    parser.add_argument("--backend", default="asm", help="our field code [asm]")
    parser.add_argument("--seconds", type=float, default=5, help="about the longest for one comparison [5]")
    parser.add_argument("--highctidh", type=Path, metavar="DIR", help="its modules' folder [Python's path]")
    return parser


if __name__ == "__main__":
    main()
