"""Peers that are in no package registry, as multiples of one highctidh-512 key exchange.

Each multiple is the smaller of those measured on a Zen 5 and on a Skylake.
"""

from collections.abc import Mapping

from bench.peers import PeerSetting
from veluforge.measure.builds import Job
from veluforge.measure.figures import Figure, Goal, speed_up
from veluforge.measure.sampling import Samples

YARDSTICK = "the yardstick"

HELLENBRAND_ACTIONS = {"csidh-512": 0.88, "csurf-511": 0.95, "csurf-512": 1.34}
# The action alone, at dctidh-194.
DCTIDH_ACTION = 10.6
# At p1792, the codomain and two points on one thread.
PARALLEL_VELU_ISOGENIES = {3119: 0.42, 9173: 0.77, 100057: 4.8, 321193: 14.5}


def with_yardstick(setting: PeerSetting, spec: str, job: Job) -> tuple[Samples, Samples]:
    """Our samples and the yardstick's."""
    samples = setting.measure({spec: job(setting.ours(spec)), YARDSTICK: setting.highctidh(512).exchange()})
    return samples[spec], samples[YARDSTICK]


def beside_estimate(
    setting: PeerSetting,
    what: str,
    spec: str,
    job: Job,
    peer: str,
    multiple: float,
    goals: Mapping[str, Goal],
) -> Figure:
    ours, yardstick = with_yardstick(setting, spec, job)
    beside, counts = f"{peer}, as {multiple} yardsticks", setting.count(spec, job)
    return speed_up(what, ours, beside, yardstick.scaled(multiple), goals, counts, estimate=True)


def in_yardsticks(
    setting: PeerSetting, what: str, spec: str, job: Job, goals: Mapping[str, Goal], batch: int = 1
) -> Figure:
    """For each of the `batch` items that the job handles."""
    whole, yardstick = with_yardstick(setting, spec, job)
    ours, counts = whole.scaled(1 / batch), setting.count(spec, job) if batch == 1 else None
    return Figure(what, ours.over(yardstick), "yardsticks", goals, ours, YARDSTICK, yardstick, counts=counts)
