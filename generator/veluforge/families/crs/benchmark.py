"""Kieffer and De Feo's two tables for ordinary curves, beside FLINT and PARI where those are installed."""

import ctypes
import importlib
import random
import time
from collections.abc import Callable
from typing import Any

from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native, require
from veluforge.errors import CheckError
from veluforge.families.crs.plan import WalkPlan
from veluforge.measure.benchmark.subject import Row, Subject
from veluforge.measure.harness import Calls, Workload, python_calls
from veluforge.measure.sampling import interleave

POLYNOMIAL_DEGREES = (2, 5, 10, 20, 50, 100, 200, 500, 1000)
EXTENSION_DEGREES = (1, 3, 4, 5, 7, 8, 9, 11, 50)

_PEERS = {"FLINT": ("flint", "python-flint"), "PARI": ("cypari", "cypari")}
_PARI_STACK_BYTES = 1 << 30
# A check, a warm-up and a sample.
_LEAST_CALLS = 3

Peers = dict[str, Any]


def measure_ordinary(subject: Subject, seconds: float) -> Row:
    """A peer is timed only once it has given the same answer as the library."""
    peers, greatest = load_peers(subject.skip), subject.plan.protocol_as(WalkPlan).capacities[-1]
    extensions = tuple(degree for degree in EXTENSION_DEGREES if degree <= greatest)
    return {
        "x_to_the_p": _rows(subject, "X^p mod F", power_contest, POLYNOMIAL_DEGREES, peers, 0.8 * seconds),
        "extension_xmul": _rows(
            subject, "scalar multiplication", multiple_contest, extensions, peers, 0.2 * seconds
        ),
    }


def load_peers(skip: Callable[[str, str], None]) -> Peers:
    """Those that are installed. `skip` gets what is left out, and why."""
    peers = {}
    for name, (module, package) in _PEERS.items():
        try:
            peers[name] = importlib.import_module(module)
        except ImportError:
            skip(f"{name} beside the steps' parts", f"it is not installed; `pip install {package}`")
    if "PARI" in peers and peers["PARI"].pari.stacksize() < _PARI_STACK_BYTES:
        peers["PARI"].pari.allocatemem(_PARI_STACK_BYTES, silent=True)
    return peers


def _rows(
    subject: Subject,
    what: str,
    contest: Callable[[Native, int, Peers], dict[str, Workload]],
    degrees: tuple[int, ...],
    peers: Peers,
    seconds: float,
) -> list[Row]:
    deadline = time.monotonic() + seconds
    rows: list[Row] = []
    for degree in degrees:
        start = time.monotonic()
        workloads = contest(subject.native, degree, peers)
        one_round = time.monotonic() - start
        samples = interleave(workloads, seconds * degree / sum(degrees) - 2 * one_round, 1, 21)
        rows.append({"degree": degree, "ticks": {name: taken.to_json() for name, taken in samples.items()}})
        later = degrees[len(rows) :]
        if later and time.monotonic() + _LEAST_CALLS * one_round * later[0] / degree > deadline:
            subject.skip(f"{what} from degree {later[0]}", "it takes too long; raise --seconds")
            break
    return rows


def power_contest(native: Native, degree: int, peers: Peers) -> dict[str, Workload]:
    codec, p, rng = FpCodec(native), native.p, random.Random(degree)
    f, power = [*(rng.randrange(p) for _ in range(degree)), 1], codec.empty(degree)
    ours = Calls((native.x_to_the_p_vartime, None, power, codec.pack(*f), degree), checked=True)
    ours(1)
    expected = [codec.unpack(power, k) for k in range(degree)]
    workloads: dict[str, Workload] = {"ours": ours}
    if flint := peers.get("FLINT"):
        ring = flint.fmpz_mod_poly_ctx(p)
        x, modulus = ring([0, 1]), ring(f)
        workloads["FLINT"] = _agreeing("FLINT", lambda: x.pow_mod(p, modulus), ring(expected).__eq__)
    if "PARI" in peers:
        pari = peers["PARI"].pari
        residue = pari.Mod(pari("x"), pari.Polrev(f) * pari.Mod(1, p))
        workloads["PARI"] = _agreeing(
            "PARI", lambda: residue**p, lambda r: r.liftall() == pari.Polrev(expected)
        )
    return workloads


def multiple_contest(native: Native, degree: int, peers: Peers) -> dict[str, Workload]:
    """By a scalar as long as p. FLINT has no curves."""
    codec, p, rng = FpCodec(native), native.p, random.Random(degree)
    a, modulus = int(native.manifest.start_a or "0", 16), native.trinomial()
    require(native.find_trinomial(None, modulus, degree), f"a modulus of degree {degree}")
    scalar, size = rng.randrange(p // 2, p), 8 * native.limbs
    digits = ctypes.create_string_buffer(scalar.to_bytes(size, "little"), size)
    x, results = [rng.randrange(p) for _ in range(degree)], (codec.empty(degree), codec.empty(degree))
    if "PARI" in peers:
        pari, middle, sign, constant = peers["PARI"].pari, modulus.middle, modulus.sign, modulus.constant
        generator = pari.ffgen(pari(f"x^{degree} - ({sign})*x^{middle} - ({constant})") * pari.Mod(1, p))

        def element(coefficients: list[int]) -> Any:
            return sum(c * generator**k for k, c in enumerate(coefficients))

        curve = pari.ellinit([0, a, 0, 1, 0], generator)
        while not (ordinates := curve.ellordinate(element(x))):
            x = [rng.randrange(p) for _ in range(degree)]
    arguments = (*results, codec.pack(*x), digits, 8 * size, codec.pack(a), modulus)
    ours = Calls((native.extension_xmul_vartime, None, *arguments), checked=True)
    ours(1)
    if "PARI" not in peers:
        return {"ours": ours}
    point = pari([element(x), ordinates[0]])
    top, bottom = (element([codec.unpack(part, k) for k in range(degree)]) for part in results)
    theirs = _agreeing(
        "PARI",
        lambda: curve.ellmul(point, scalar),
        lambda r: r[0] * bottom == top if len(r) > 1 else bottom == 0,
    )
    return {"ours": ours, "PARI": theirs}


def _agreeing(name: str, work: Callable[[], Any], is_ours: Callable[[Any], bool]) -> Workload:
    if not is_ours(work()):
        raise CheckError(f"{name} and the library give different answers")
    return python_calls(work)
