"""What `inspect` says of a prime."""

import json
import math

import pytest
from typer.testing import CliRunner

from support.commands import run  # noqa: F401
from veluforge.backends import assembly
from veluforge.cli import make_app
from veluforge.cpu import Cpu
from veluforge.library import availability, request
from veluforge.library.generation import generate
from veluforge.library.request import make_request
from veluforge.parameters import derive, describe
from veluforge.registry import backends as registry
from veluforge.spec import read_spec


def inspect(*arguments):
    outcome = CliRunner().invoke(make_app(), ["inspect", *arguments], catch_exceptions=False)
    assert outcome.exit_code == 0
    return outcome.stdout


@pytest.fixture
def without_vectors(monkeypatch, tmp_path):
    for module in (assembly, registry, request):
        monkeypatch.setattr(module, "host_cpu", lambda: Cpu("some", "x86_64", frozenset({"bmi2", "adx"})))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path))
    monkeypatch.delenv("VELUFORGE_FIAT", raising=False)


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        ("5*2^248-1", "5*2^248 - 1"),
        ("2^255-19", "2^255 - 19"),
        ("2^61-1", "2^61 - 1"),
        ("crs-500", "2^500 + 55"),
        ("2^129*3^164*5^18-1", "c*2^129 - 1, with c of 302 bits"),
        ("csidh-512", "dense"),
        ("419", "dense"),
    ],
)
def test_shapes(spec, shape):
    assert describe(derive(read_spec(spec)))["shape"] == shape


@pytest.mark.parametrize(
    ("spec", "why_family", "action", "why_action"),
    [
        ("4*prod(primes(3,44))*673-1", "p = 3 mod 8, and the distinct odd", True, "supersingular"),
        ("toy-crs-32", "the spec says so", True, "ordinary"),
        ("toy-bsidh-37", "the spec says so", False, "no class group"),
        ("13", "p = 1 mod 4", False, "need p = 3 mod 4"),
        ("383", "2^1.6, which is below sqrt(p) = 2^4.3", False, 'family = "csidh"'),
        ("127", "below", False, "no odd factor"),
    ],
)
def test_family_and_action(spec, why_family, action, why_action):
    facts = describe(derive(read_spec(spec)))
    assert why_family in facts["family_reason"]
    assert facts["action"]["available"] is action and why_action in facts["action"]["reason"]


def test_json_of_a_sparse_prime(without_vectors):
    facts = json.loads(inspect("5*2^248-1", "--json"))
    assert facts["torsion"]["p_plus_1"] == {"two_exponent": 248, "odd_bits": math.log2(5)}
    assert (facts["spare_bits"], facts["default_backend"]) == (5, "asm")
    backends = facts["backends"]
    assert [name for name in backends if backends[name]["available"]] == ["asm", "portable", "dispatch"]
    assert "1 of p's 4 limbs" in backends["asm"]["reduction"]
    assert "AVX-512" in backends["ifma"]["reason"] and "synthesiser" in backends["fiat"]["reason"]


def test_text_of_a_dense_prime(without_vectors):
    text = inspect("csidh-512")
    for words in ("asm: yes (the default); generic", "fiat: yes", "ifma: no: ", "not a security level"):
        assert words in text


def test_no_assembly_beyond_144_limbs(without_vectors):
    facts = availability.describe_backends(read_spec(2**9689 - 1))
    assert facts["default_backend"] == "portable" and "144 limbs" in facts["backends"]["asm"]["reason"]


# With p = n² + 1 and A = 0 the group is (Z/n)², so n² + n kills every point, though the trace is 2.
N = 2**70 + 296


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("family = 'bsidh'\np = '2^255-19'", "needs p ≡ 3 mod 4"),
        ("family = 'bsidh'\np = '3*2^324-1'", "odd prime factor of p-1"),
        ("family = 'bsidh'\np = 431\ndegrees = [3]", "odd prime factor of p-1"),
        ("family = 'bsidh'\np = 4294967387\nfactors = [2147483693]", "odd prime factor of p-1, up to 2^30"),
        (
            f"family = 'crs'\np = '{N**2 + 1}'\nstart_A = 0\ntrace = '{2 - N}'\ndegrees_below = 30",
            "not the trace",
        ),
    ],
)
def test_inspect_and_build_give_one_verdict(run, tmp_path, lines, cause):  # noqa: F811
    (tmp_path / "s.toml").write_text(lines + "\n")
    refusal = run("inspect", "s.toml", status=2).splitlines()[-1]
    assert cause in refusal
    assert run("build", "s.toml", "-o", "lib", status=2).splitlines()[-1] == refusal


@pytest.mark.parametrize("name", ["toy-crs-32", "toy-bsidh-37"])
def test_the_dispatch_back_end_that_inspect_offers_can_be_generated(without_vectors, name):
    assert json.loads(inspect(name, "--json"))["backends"]["dispatch"]["available"]
    files, _ = generate(make_request(name, "dispatch", tuning=False))
    table = name.replace("-", "_") + ("_directions" if "crs" in name else "_bsidh_sides")
    assert sum(f" {table} __attribute__((alias(".encode() in text for text in files.values()) == 1
