"""Suites for how long a user waits, and for what tuning gains."""

import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from veluforge import process
from veluforge.library.build import build as build_library
from veluforge.library.request import make_request
from veluforge.measure.builds import Job, opened
from veluforge.measure.figures import Figure, at_most
from veluforge.measure.jobs import python_isogeny, random_action
from veluforge.measure.sampling import Samples
from veluforge.measure.setting import Setting

_LOADS = 11


def build(setting: Setting) -> Iterator[Figure]:
    """building csidh-512 from nothing, and a Python process that loads it from the cache"""
    with tempfile.TemporaryDirectory() as folder:
        taken = _command_seconds(
            setting, folder, "build", "csidh-512", "--untuned", "-o", f"{folder}/library"
        )
    yield Figure("build csidh-512", Samples((taken,)), "s", {setting.backend: at_most(20)})
    setting.ours("csidh-512")
    script = "import sys, veluforge; veluforge.load('csidh-512', sys.argv[1], tuning=False)"
    loads = tuple(_python_seconds(["-c", script, setting.backend], {}) for _ in range(_LOADS))
    yield Figure("start Python and load csidh-512", Samples(loads), "s", {setting.backend: at_most(0.3)})


def tuning(setting: Setting) -> Iterator[Figure]:
    """tuning csidh-512 from nothing, and untuned beside tuned"""
    yield from _tuning(setting, "csidh-512", 1, 30, {"variable-time action": random_action})


def large_tuning(setting: Setting) -> Iterator[Figure]:
    """the same for p1792 with two threads; it takes minutes, and runs only when named"""
    jobs = {f"{degree}-isogeny": python_isogeny(degree) for degree in (3119, 100057, 321193)}
    yield from _tuning(setting, "p1792", 2, 600, jobs)


def _tuning(
    setting: Setting, spec: str, threads: int, seconds: int, jobs: Mapping[str, Job]
) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        record, directory = f"{folder}/record.json", Path(folder, "tuned")
        taken = _command_seconds(setting, folder, "tune", spec, "--threads", str(threads), "-o", record)
        yield Figure(
            f"tune {spec}, with its build", Samples((taken,)), "s", {setting.backend: at_most(seconds)}
        )
        build_library(make_request(spec, setting.backend, tuning=record), directory)
        builds = {"untuned": setting.ours(spec), "tuned": opened(directory)}
    for name, job in jobs.items():
        untuned, tuned = setting.measure({kind: job(ours) for kind, ours in builds.items()}).values()
        goals = {setting.backend: at_most(1.05)}
        yield Figure(
            f"{name}, {spec}, untuned",
            untuned.over(tuned),
            "times as long",
            goals,
            untuned,
            "the tuned library",
            tuned,
        )


def _command_seconds(setting: Setting, folder: str, *arguments: str) -> float:
    """With an empty cache."""
    command = ["-m", "veluforge", *arguments, "--backend", setting.backend]
    return _python_seconds(command, {"VELUFORGE_CACHE": f"{folder}/cache"})


def _python_seconds(arguments: list[str], environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    process.run([sys.executable, *arguments], environment=environment)
    return time.perf_counter() - start
