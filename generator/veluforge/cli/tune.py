"""The command that measures this machine's best choices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from veluforge.cli.console import BackendOption, SpecArgument, say, spec_from
from veluforge.cli.crs import print_bounds
from veluforge.library.request import make_request


def tune_command(
    spec: SpecArgument,
    threads: Annotated[int, typer.Option(help="Also tune schedules for this many threads.")] = 1,
    metric: Annotated[str, typer.Option(help="What to minimise: cycles or mults.")] = "cycles",
    backend: BackendOption = "auto",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The record's file [where builds look for it].")
    ] = None,
) -> None:
    """Find the fastest way to compute each isogeny on this machine, for later builds to use."""
    from veluforge.tuning.tuner import tune

    request = make_request(spec_from(spec), backend, tuning=False)
    try:
        with _progress_bar(request.spec.name) as progress:
            outcome = tune(request, threads, metric, output, progress)
    except KeyboardInterrupt:
        say("Interrupted. The same command carries on from here.")
        raise
    if outcome.resumed:
        say("note: carried on from an interrupted run")
    if outcome.skipped:
        say(f"note: too large to measure, and left to the model: {' '.join(map(str, outcome.skipped))}")
    chosen = outcome.steps.values()
    threaded = f", {sum(steps.threads > 1 for steps in chosen)} on {threads} threads" if threads > 1 else ""
    print(
        f"Tuned {request.spec.name} ({request.backend} back end) by {metric}: {len(chosen)} degrees, "
        f"{sum(steps.j > 0 for steps in chosen)} by square-root Velu{threaded}."
    )
    use = "Pass it to `build --tuning`." if output else "`build` and `load` use it from now on."
    print(f"The record is {outcome.path}. {use}")
    if outcome.record.step_ticks:
        print_bounds(make_request(request.spec, backend, tuning=outcome.path), None)


@contextmanager
def _progress_bar(name: str) -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}")
    # Without a thread that redraws, nothing competes with the measurements.
    with Progress(*columns, console=console, auto_refresh=False, disable=not console.is_terminal) as bar:
        task, tenths = bar.add_task("", total=1), 0

        def show(stage: str, done: float) -> None:
            nonlocal tenths
            bar.update(task, description=stage, completed=done, refresh=True)
            if not console.is_terminal and (done == 0 or int(10 * done) > tenths):
                say(f"{name}: {done:4.0%} {stage}")
            tenths = int(10 * done)

        yield show


COMMANDS = (tune_command,)
