"""The suite for the parts of steps on ordinary curves. A peer must first give the library's answer."""

from collections.abc import Iterator

from veluforge.families.crs.benchmark import load_peers, multiple_contest, power_contest
from veluforge.measure.figures import Figure, UnavailableError, speed_up
from veluforge.measure.setting import Setting

_CONTESTS = (
    ("X^p modulo a polynomial of degree {}", power_contest, (5, 50, 500)),
    ("scalar multiplication over F_(p^{})", multiple_contest, (1, 7, 50)),
)


def ordinary(setting: Setting) -> Iterator[Figure | UnavailableError]:
    """X^p and scalar multiplication over extensions at crs-500, beside FLINT and PARI"""
    missing: list[UnavailableError] = []
    peers = load_peers(lambda what, reason: missing.append(UnavailableError(f"{what}: {reason}")))
    yield from missing
    for what, contest, degrees in _CONTESTS if peers else ():
        for degree in degrees:
            workloads = contest(setting.ours("crs-500").native, degree, peers)
            samples = setting.times(1 / 4).measure(workloads, least_rounds=1)
            ours = samples.pop("ours")
            for peer, theirs in samples.items():
                yield speed_up(f"{what.format(degree)}, crs-500", ours, peer, theirs, {})
