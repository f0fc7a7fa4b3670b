"""Where the fiat back end gets its JSON: recordings, the cache, and the synthesiser, replayed or real."""

import json
import lzma
import os
import resource
import shutil
import sys

import pytest

from support.fiat import RECORDED, RECORDED_PRIMES, RECORDINGS, recorded_text
from support.routines import NAMED_PRIMES, PREFIX, Compiled, check_contract, routine_sources
from veluforge.emit.fiat_code import fiat_routines
from veluforge.errors import CheckError, InputError, ToolError
from veluforge.fiat import store, synthesiser
from veluforge.library.fiat_json import fiat_json
from veluforge.library.request import Request
from veluforge.spec import Spec

TOY = "toy-csidh-128"
P = NAMED_PRIMES[TOY]
FUNCTIONS = ["mul", "square", "add", "sub"]
HAS_REAL_TOOL = os.environ.get("VELUFORGE_FIAT") or any(
    map(shutil.which, ["word_by_word_montgomery", "fiat_crypto"])
)


def obtained(p, progress=lambda _: None):
    return fiat_json(Request(Spec("test", p), "fiat"), progress)


class Machine:
    """No recordings, an empty cache, and a PATH with only what `install` puts there."""

    def __init__(self, folder):
        self.bin, self.cache, self._log = folder / "bin", folder / "cache", folder / "calls"
        self.bin.mkdir()
        self._log.touch()

    def install(self, name="word_by_word_montgomery", stdout=None, then="pass"):
        """A stand-in that logs its call, prints `stdout` (by default a recorded run) and runs `then`."""
        output, tool = self.bin / "output", self.bin / name
        output.write_text(recorded_text(TOY) if stdout is None else stdout)
        tool.write_text(f"""#!{sys.executable}
import json, os, resource, sys, time
with open({str(self._log)!r}, "a") as log:
    print(json.dumps([sys.argv[1:], resource.getrlimit(resource.RLIMIT_STACK)[0]]), file=log)
print(open({str(output)!r}).read(), end="", flush=True)
{then}
""")
        tool.chmod(0o755)
        return tool

    def calls(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def entries(self):
        return list(self.cache.glob("fiat/*"))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    (tmp_path / "primes.json").write_text("{}")
    monkeypatch.setattr(store, "_RECORDINGS", tmp_path)
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setenv("VELUFORGE_CACHE", str(machine.cache))
    monkeypatch.delenv("VELUFORGE_FIAT", raising=False)
    monkeypatch.delenv("VELUFORGE_FIAT_TIME_LIMIT", raising=False)
    return machine


def test_every_recording_is_listed_under_its_prime():
    listed = json.loads((RECORDINGS / "primes.json").read_text())
    assert len(RECORDED) == 14
    assert listed == {f"{name}.json.xz": hex(RECORDED_PRIMES[name]) for name in RECORDED}


@pytest.mark.parametrize(
    "name", [n if n == TOY else pytest.param(n, marks=pytest.mark.slow) for n in RECORDED]
)
def test_a_replayed_run_gives_its_recording_and_is_cached(machine, monkeypatch, name):
    p, messages = RECORDED_PRIMES[name], []
    machine.install(stdout=recorded_text(name))
    monkeypatch.setenv("VELUFORGE_FIAT_TIME_LIMIT", "600")
    with monkeypatch.context() as patch:
        patch.setattr(store, "_RECORDINGS", RECORDINGS)
        shipped = obtained(p)
    assert machine.calls() == []

    assert obtained(p, messages.append) == obtained(p, messages.append) == shipped
    [(arguments, stack)] = machine.calls()
    assert arguments == ["--lang", "JSON", "--emit-all-casts", "field", "64", str(p), *FUNCTIONS]
    assert stack == resource.getrlimit(resource.RLIMIT_STACK)[1]
    assert "expect about" in messages[0]
    assert len(machine.entries()) == 1


def test_the_combined_program_gets_its_subcommand(machine):
    machine.install("fiat_crypto")
    obtained(P)
    assert machine.calls()[0][0][:2] == ["word-by-word-montgomery", "--lang"]


@pytest.mark.parametrize(
    ("name", "first"), [("my $tool", "--lang"), ("Fiat-Cryptography_Linux", "word-by-word-montgomery")]
)
def test_the_setting_wins_over_path(machine, monkeypatch, name, first):
    machine.install(then="sys.exit(2)")
    monkeypatch.setenv("VELUFORGE_FIAT", str(machine.install(name)))
    obtained(P)
    assert [arguments[0] for arguments, _ in machine.calls()] == [first]


def test_a_setting_that_names_nothing(machine, monkeypatch):
    monkeypatch.setenv("VELUFORGE_FIAT", str(machine.bin / "absent"))
    with pytest.raises(ToolError, match=r"VELUFORGE_FIAT is .*absent"):
        obtained(P)


@pytest.mark.parametrize(("p", "advice"), [(P, "fiat-crypto/releases"), (419, "64 bits or fewer")])
def test_without_the_tool(machine, p, advice):
    with pytest.raises(ToolError, match=advice):
        obtained(p)


@pytest.mark.parametrize("p", [P, 419])
def test_a_failure_quotes_standard_output_after_the_json(machine, p):
    machine.install(
        stdout=recorded_text(TOY) + "In sub: bounds too loose\n", then="sys.exit('Synthesis failed')"
    )
    with pytest.raises(ToolError, match="status 1:\nIn sub: bounds too loose") as failure:
        obtained(p)
    assert ("64 bits or fewer" in str(failure.value)) == (p == 419)
    assert machine.entries() == []


def test_a_killed_run_points_to_memory(machine):
    machine.install(then="os.kill(os.getpid(), 9)")
    with pytest.raises(ToolError, match=r"signal 9.*memory"):
        obtained(P)


def test_a_long_run_reports_progress_and_meets_the_time_limit(machine, monkeypatch):
    machine.install(then="time.sleep(600)")
    monkeypatch.setattr(synthesiser, "_SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setenv("VELUFORGE_FIAT_TIME_LIMIT", "1.9")
    messages = []
    with pytest.raises(ToolError, match=r"time limit of 1\.9 s"):
        obtained(P, messages.append)
    assert "has run for" in messages[-1]
    assert machine.entries() == []


@pytest.mark.parametrize("limit", ["soon", "0", "-5", "nan"])
def test_a_bad_time_limit(machine, monkeypatch, limit):
    machine.install()
    monkeypatch.setenv("VELUFORGE_FIAT_TIME_LIMIT", limit)
    with pytest.raises(InputError, match="positive number of seconds"):
        obtained(P)


def test_a_run_of_hours_must_be_asked_for(machine):
    machine.install()
    with pytest.raises(ToolError, match=r"about 88 minutes.*VELUFORGE_FIAT_TIME_LIMIT"):
        obtained(NAMED_PRIMES["p1792"])
    assert machine.calls() == []


def test_output_for_another_prime_is_not_cached(machine):
    machine.install()
    with pytest.raises(CheckError, match="for another prime, or is wrong"):
        obtained(2**127 - 1)
    assert machine.entries() == []


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[:-100],
    "not text": lambda content: lzma.compress(b"\xff"),
    "another constant": lambda content: lzma.compress(lzma.decompress(content).replace(b"e14b", b"e14d")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_entry_is_replaced(machine, damage):
    machine.install()
    text = obtained(P)
    [entry] = machine.entries()
    whole = entry.read_bytes()
    entry.write_bytes(DAMAGE[damage](whole))
    with pytest.warns(UserWarning, match="damaged"):
        assert obtained(P) == text
    assert entry.read_bytes() == whole


def test_an_unusable_cache_does_not_lose_the_run(machine):
    machine.install()
    machine.cache.touch()
    messages = []
    assert "mul" in obtained(P, messages.append)
    assert "cannot keep" in messages[-1]


def test_a_lost_recording_is_named(machine, tmp_path):
    (tmp_path / "primes.json").write_text(json.dumps({"lost.json.xz": hex(P)}))
    with pytest.raises(InputError, match=r"cannot read .*lost\.json\.xz"):
        obtained(P)


@pytest.mark.skipif(not HAS_REAL_TOOL, reason="Fiat-Crypto's synthesiser is not installed")
@pytest.mark.parametrize("p", [2**127 - 1, 2**128 - 159, 2**130 - 5], ids=hex)
def test_the_real_tool(tmp_path, monkeypatch, p):
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path / "cache"))
    check_contract(
        Compiled(tmp_path, p, routine_sources(p, fiat_routines(PREFIX, p, obtained(p)), offered=()))
    )
