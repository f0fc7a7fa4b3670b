"""The suite that profiles each headline."""

import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench import dctidh
from bench.isogenies import LARGEST_DEGREE
from bench.profiling.probes import PRODUCTS_IN_A_LOOP, multiplier
from bench.profiling.shares import time_shares
from bench.profiling.tally import Tally
from bench.protocols import shared_secrets_of
from veluforge.cpu import host_cpu
from veluforge.measure.builds import Build, Job
from veluforge.measure.figures import UnavailableError
from veluforge.measure.harness import Workload
from veluforge.measure.jobs import python_isogeny, random_action
from veluforge.measure.results import Finding
from veluforge.measure.setting import Setting

_KEYS = 8
_LOOPS = ("bare_products", "added_products")


def _exchanges(ours: Build) -> Workload:
    pairs = [ours.library.keygen(bytes([n]) * 32) for n in range(_KEYS)]
    return shared_secrets_of(pairs)(ours)


# By spec.
HEADLINES: Mapping[str, tuple[str, Job]] = {
    **{f"ctidh-{bits}": ("constant-time exchange", _exchanges) for bits in (512, 1024, 2048)},
    "csidh-512": ("variable-time action", random_action),
    "dctidh-194": ("deterministic action", dctidh.WORK["action"]),
    "p1792": (f"{LARGEST_DEGREE}-isogeny and two points", python_isogeny(LARGEST_DEGREE)),
}


def profile(setting: Setting) -> Iterator[Finding]:
    """each headline's time by part, and its word multiplications beside the multiplier's limit"""
    if (sys.platform, host_cpu().architecture, setting.backend) != ("linux", "x86_64", "asm"):
        raise UnavailableError("the profile is of the asm back end, on Linux and x86-64")
    for spec, (what, job) in HEADLINES.items():
        yield {"what": f"{what}, {spec}", **profile_job(setting, spec, job)}


def profile_job(setting: Setting, spec: str, job: Job) -> Finding:
    """A `use` is the time that the multiplier needs at least, as a share of the time that is taken."""
    ours = setting.ours(spec)
    with tempfile.TemporaryDirectory() as folder:
        tally = Tally(ours.native.directory, Path(folder, "library"))
        in_kernels, elsewhere = tally.count(job(tally.ours), _KEYS)
    workload = job(ours)
    shares = time_shares(ours.native, workload, setting.seconds / 2)
    samples = setting.measure({"job": workload, **{loop: multiplier(loop) for loop in _LOOPS}})
    samples |= {loop: samples[loop].scaled(1 / PRODUCTS_IN_A_LOOP) for loop in _LOOPS}
    bare, added = (samples[loop].over(samples["job"]).median for loop in _LOOPS)
    return {
        "shares": shares,
        "word_products": {"kernels": in_kernels, "elsewhere": elsewhere},
        "ticks": {name: taken.median for name, taken in samples.items()},
        "kernels_use": in_kernels * bare / shares["products"],
        "kernels_use_with_additions": in_kernels * added / shares["products"],
        "whole_use": (in_kernels + elsewhere) * bare,
    }
