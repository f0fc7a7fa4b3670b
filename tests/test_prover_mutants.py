"""The prover's verdicts on faulty machine code. A mutant that it accepts must work on the processor."""

import random
from collections import Counter

import pytest

from support.kernel_trial import WRONG, harness, trial
from support.kernels import NAMED_PRIMES, PREFIX, seeded_prime
from support.linking import failures, link, needs_cpu
from support.mutants import KINDS, mutants
from veluforge.programs.x86 import kernel_assembly

pytestmark = needs_cpu

# The modulus, and the size at which Karatsuba's method starts.
FIELDS = {
    "one limb": (419, 99),
    "full width": (2**128 - 159, 99),
    "sparse": (5 * 2**248 - 1, 99),
    "csidh-512": (NAMED_PRIMES["csidh-512"], 99),
    "karatsuba": (seeded_prime(640), 4),
    "loops": (seeded_prime(1080), 99),
}


def build(folder, p, karatsuba_limbs):
    return link(folder, kernel_assembly(PREFIX, p, karatsuba_limbs) + harness(PREFIX))


def campaign(folder, field, each_kind):
    p, karatsuba_limbs = FIELDS[field]
    library, rng = build(folder, p, karatsuba_limbs), random.Random(field)
    assert failures(library, p) == {}
    assert trial(library, p).returncode == 0
    candidates, outcomes = mutants(library, PREFIX, rng), Counter()
    for kind in KINDS:
        for mutant in rng.sample(candidates[kind], min(each_kind, len(candidates[kind]))):
            path = mutant.write(library, folder / "mutant.so")
            rejected = bool(failures(path, p))
            if not rejected:
                outcome = trial(path, p)
                assert outcome.returncode == 0, (mutant, outcome.stdout)
            outcomes[kind, "rejected" if rejected else "equivalent"] += 1
    assert all(outcomes[kind, "rejected"] for kind in KINDS)
    return outcomes


def test_a_sample_of_mutants(tmp_path):
    for field, each_kind in ("full width", 10), ("karatsuba", 3):
        campaign(tmp_path / field, field, each_kind)


@pytest.mark.slow
def test_two_thousand_mutants(tmp_path):
    outcomes = sum((campaign(tmp_path / field, field, 64) for field in FIELDS), Counter())
    for kind in KINDS:
        print(f"{kind}: {outcomes[kind, 'rejected']} rejected, {outcomes[kind, 'equivalent']} equivalent")
    assert outcomes.total() >= 2000


@pytest.mark.slow
def test_a_rejected_mutant_passes_a_million_random_tests(tmp_path):
    p = 2**256 - 189
    library = build(tmp_path, p, 99)
    for mutant in mutants(library, f"{PREFIX}_kernel_mul", random.Random(0))["carry"]:
        path = mutant.write(library, tmp_path / "mutant.so")
        if trial(path, p, "mul", "random", 100).returncode == 0:
            counterexample = trial(path, p, "mul")
            if counterexample.returncode == WRONG:
                break
    else:
        pytest.fail("no dropped carry is rare enough")
    assert trial(path, p, "mul", "random", 1_000_000).returncode == 0
    assert list(failures(path, p)) == ["mul"]
    print(mutant, counterexample.stdout)
