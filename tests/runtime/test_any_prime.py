"""Any odd prime goes from its pasted text to a checked library. `pytest -s` shows the processor time."""

import csv
import json
import os
import random
import sys

import gmpy2
import pytest

from support import programs
from support.libraries import VECTORS, slow
from veluforge.binding.opening import open_library
from veluforge.spec import read_spec

with (VECTORS / "proposals.tsv").open() as stream:
    PROPOSALS = {row["name"]: row for row in csv.DictReader(stream, delimiter="\t")}


def build(folder, text):
    """Builds with the command, and returns the library after comparing its field with Python's integers."""
    before = os.times()
    programs.run([sys.executable, "-m", "veluforge", "build", text, "-o", folder])
    after = os.times()
    library = open_library(folder)
    p, seconds = library.p, sum(after[2:4]) - sum(before[2:4])
    print(f" {p.bit_length()} bits, {library.backend}: {seconds:.1f} processor seconds")

    findings = json.loads((folder / "verification.json").read_text())["findings"]
    statuses = {row["subject"]: row["status"] for row in findings}
    assert statuses["self-test"] == "tested"
    assert library.backend == "portable" or statuses["kernel_mul"] == statuses["kernel_sqr"] == "proved"
    rng = random.Random(0)
    for a, b in [(p - 1, p - 1), (rng.randrange(1, p), rng.randrange(p))]:
        assert library.fp.mul(a, b) == a * b % p
        assert library.fp.inv(a) * a % p == 1
        assert library.fp.sqrt(a * a % p) in (a, p - a)
        assert library.fp2.mul((a, b), (b, a)) == (
            (1 + library.fp2.nonresidue) * a * b % p,
            (a * a + b * b) % p,
        )
    return library


@pytest.mark.parametrize("name", PROPOSALS)
def test_proposals_are_read(name):
    row = PROPOSALS[name]
    p = read_spec(row["expression"]).p
    assert (p.bit_length(), p % 8) == (int(row["bits"]), int(row["p_mod_8"]))


@pytest.mark.parametrize("p", [13, *map(slow, (3, 5, 7, 11, 17, 31, 127))])
def test_tiny_primes(tmp_path, p):
    assert build(tmp_path, str(p)).p == p


@pytest.mark.slow
@pytest.mark.parametrize("name", PROPOSALS)
def test_proposals_are_built(tmp_path, name):
    assert build(tmp_path, PROPOSALS[name]["expression"]).p.bit_length() == int(PROPOSALS[name]["bits"])


@pytest.mark.slow
def test_a_decimal_prime_beyond_the_assembly(tmp_path):
    p = 10**4999 + 22669
    library = build(tmp_path, gmpy2.digits(p))
    assert (library.p, library.backend) == (p, "portable")
