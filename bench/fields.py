"""Suites for field arithmetic. Every operation is a dependent chain, called through a pointer."""

from collections.abc import Iterator

from bench import bignums
from bench.peers import PeerSetting
from veluforge.measure.builds import Job
from veluforge.measure.figures import Figure, UnavailableError, at_least, speed_up
from veluforge.measure.workloads import field_operation

_NAMES = {"mul": "multiplication", "sqr": "squaring", "inv": "inversion"}
_GOALS = {(512, "mul"): 1.15, (512, "sqr"): 1.3, (512, "inv"): 5, (1024, "mul"): 1.25}


def fields(setting: PeerSetting) -> Iterator[Figure]:
    """512 and 1024 bits, beside highctidh"""
    for bits in (512, 1024):
        peer, spec = setting.highctidh(bits), f"ctidh-{bits}"
        for name, words in _NAMES.items():
            job = _operation(name)
            samples = setting.measure({"ours": job(setting.ours(spec)), "peer": peer.field_operation(name)})
            goals = {"asm": at_least(_GOALS[bits, name])} if (bits, name) in _GOALS else {}
            yield speed_up(f"{words}, {bits} bits", samples["ours"], "highctidh", samples["peer"], goals)


def large_fields(setting: PeerSetting) -> Iterator[Figure | UnavailableError]:
    """1792 and 2048 bits, beside GMP and OpenSSL"""
    for bits, spec in ((1792, "p1792"), (2048, "ctidh-2048")):
        ours = setting.ours(spec)
        for name in ("mul", "sqr"):
            peers = {}
            for load in (bignums.gmp, bignums.openssl):
                try:
                    peer, peers[peer] = load(ours.library.p, squaring=name == "sqr")
                except UnavailableError as error:
                    yield error
            samples = setting.measure({"ours": _operation(name)(ours), **peers})
            for peer in peers:
                goals = {"asm": at_least(1.2)} if name == "mul" else {}
                if (bits, name) == (1792, "mul") and peer.startswith("OpenSSL"):
                    goals["ifma"] = at_least(2.5)
                yield speed_up(f"{_NAMES[name]}, {bits} bits", samples["ours"], peer, samples[peer], goals)


def _operation(name: str) -> Job:
    return lambda ours: field_operation(ours.native, "fp", name)
