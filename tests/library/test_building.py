"""The build and inspect commands, the output folder and the cache."""

import json
import signal
import subprocess
import sys
import time

import pytest

import veluforge
from support import programs
from support.libraries import library
from veluforge.cpu import Cpu
from veluforge.emit.tree import render_tree
from veluforge.library import build as building
from veluforge.library import generation
from veluforge.library.request import make_request
from veluforge.registry import backends
from veluforge.registry.backends import choose_backend

TOY = "toy-csidh-419"
# These tests are about files, so they compile as quickly as they can.
QUICK = {"CFLAGS": "-O0"}


def heed_ctrl_c():
    """A shell that runs the tests in the background makes them, and their children, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def built(tmp_path, monkeypatch):
    """A library's folder, as an earlier build left it."""
    monkeypatch.setenv("CFLAGS", QUICK["CFLAGS"])
    building.build(make_request(TOY, "portable"), tmp_path / "library")
    return tmp_path / "library"


def test_list_and_inspect():
    assert "csidh-512" in programs.veluforge("list").stdout
    facts = json.loads(programs.veluforge("inspect", "4*3*5*7-1", "--json").stdout)
    assert (facts["p"], facts["bits"], facts["family"], facts["degrees"]) == ("419", 9, "csidh", [3, 5, 7])
    assert "2^2 * 3 * 5 * 7" in programs.veluforge("inspect", TOY).stdout


def test_build_from_a_minimal_spec(tmp_path):
    (tmp_path / "mine.toml").write_text('name = "My-proposal"\np = "4*prod(primes(3,90))*6991 - 1"\n')
    report = programs.veluforge("build", "mine.toml", folder=tmp_path).stdout
    assert f"{choose_backend('auto', 2**128 - 1)} back end" in report
    for name in ("libmy_proposal.so", "libmy_proposal.a", "include/my_proposal.h", "spec.toml", "LICENSE"):
        assert (tmp_path / "out/My-proposal" / name).is_file()


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["2^216*3^137"], {}, "not prime"),
        ([TOY, "--backend", "portible"], {}, "unknown back end"),
        ([TOY, "--keyspace", "nope"], {}, "no key space"),
        ([TOY, "--tuning", "absent.json"], {}, "cannot read the tuning record"),
        ([TOY], {"CC": "no-such-compiler"}, "CC names was not found"),
        ([TOY], {"CC": "", "PATH": ""}, "no C compiler was found"),
        ([TOY, "-o", "/dev/null/library"], {}, "is in the way"),
        ([TOY], {"VELUFORGE_CACHE": __file__}, "set VELUFORGE_CACHE to another folder"),
        ([TOY], {"OPENMP": "1"}, "OPENMP is '1'; it takes the compiler's flag"),
        ([TOY], {"OPENMP": "-fopen-mp"}, "refuses the flags in OPENMP ("),
        ([TOY], {"CFLAGS": "-O2 --nonsense"}, "refuses the flags in CFLAGS ("),
        ([TOY], {"LDFLAGS": "-lno-such-library"}, "refuses the flags in LDFLAGS ("),
    ],
)
def test_bad_input_gets_one_short_line(tmp_path, arguments, environment, message):
    outcome = programs.veluforge("build", *arguments, folder=tmp_path, status=2, environment=environment)
    assert message in outcome.stderr.splitlines()[-1] and "Traceback" not in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_settings_for_another_make_do_not_reach_ours(tmp_path):
    (tmp_path / "other.mk").write_text("$(error this is for another project)")
    environment = {"GNUMAKEFLAGS": "-n", "MAKEFILES": str(tmp_path / "other.mk"), "RUN": "false"}
    assert (
        "self-test passed"
        in programs.veluforge("build", TOY, folder=tmp_path, environment=environment).stdout
    )


@pytest.mark.parametrize("arguments", [{"tuning": None}, {"tuning": 1}, {"backend": None}, {"keyspace": 220}])
def test_an_argument_of_the_wrong_type_is_named(arguments):
    with pytest.raises(veluforge.InputError, match=f"^{next(iter(arguments))} must be"):
        veluforge.load(59, **arguments)


@pytest.mark.parametrize(
    ("degree", "cause"),
    [
        (3**137, "not an odd prime$"),
        (2**30 + 2, "not an odd prime"),
        ((2**31 - 1) ** 2, "not an odd prime: .* past a limit"),
        pytest.param(3**10**6, "not an odd prime", id="huge"),
        (2**31 - 1, "^the job is past a limit"),
    ],
)
def test_a_large_degree_is_refused_for_the_true_cause(degree, cause):
    with pytest.raises(veluforge.InputError, match=cause):
        library(TOY).isogeny(0, 178, degree)


def test_auto_follows_the_cpu(monkeypatch):
    for features, expected in (
        ({"bmi2", "adx", "avx512f", "avx512ifma"}, "ifma"),
        ({"bmi2", "adx"}, "asm"),
        ({"bmi2"}, "portable"),
    ):
        monkeypatch.setattr(
            backends, "host_cpu", lambda kept=features: Cpu("some", "x86_64", frozenset(kept))
        )
        assert choose_backend("auto", 419) == expected
    with pytest.raises(ValueError, match="does not report ADX"):
        choose_backend("asm", 419)


def test_same_inputs_give_the_same_sources():
    script = """
import hashlib
from veluforge.library import generation, request
print(hashlib.sha256(repr(generation.generate(request.make_request("toy-csidh-128"))).encode()).hexdigest())
"""
    digests = {
        programs.run([sys.executable, "-c", script], None, {"PYTHONHASHSEED": seed}).stdout for seed in "12"
    }
    assert len(digests) == 1


def test_rebuilding_loses_nothing_of_the_user(built):
    (built / "notes.txt").write_text("mine")
    (built / "src/library.h").write_text("/* edited */")
    with pytest.warns(UserWarning, match="had been edited"):
        building.build(make_request("toy-csidh-64", "portable"), built)
    assert (built / "notes.txt").read_text() == "mine"
    assert (built / "src/library.h.edited").read_text() == "/* edited */"
    assert [path.name for path in built.glob("lib*.so")] == ["libtoy_csidh_64.so"]


def test_a_folder_keeps_the_users_own_readme(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    programs.veluforge("build", TOY, "-o", tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"
    assert "up to date" in programs.veluforge("build", "--check", "-o", tmp_path).stdout


def test_a_folder_with_the_users_own_makefile_is_refused(tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    assert "did not write it" in programs.veluforge("build", TOY, "-o", tmp_path, status=2).stderr
    assert list(contents(tmp_path).values()) == [b"mine"]


@pytest.mark.parametrize("constant", [b"FP_R_SQUARED = {{0x0", b"FP_ONE = {{0x0"])
def test_a_wrong_constant_fails_the_self_test_and_keeps_the_old_library(built, monkeypatch, constant):
    def corrupted(*arguments):
        files = render_tree(*arguments)
        text = files["src/library.h"]
        digit = text.index(constant) + len(constant) + 14
        files["src/library.h"] = (
            text[:digit] + (b"1" if text[digit] == ord("0") else b"0") + text[digit + 1 :]
        )
        return files

    before = contents(built)
    monkeypatch.setattr(generation, "render_tree", corrupted)
    with pytest.raises(veluforge.CheckError, match="failed its self-test"):
        building.build(make_request(TOY, "portable"), built)
    assert contents(built) == before


def test_an_interrupted_build_keeps_the_old_library(built):
    before = contents(built)
    arguments = [sys.executable, "-m", "veluforge", "build", "toy-csidh-64", "-o", built]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as child:
        next(line for line in child.stderr if "compiling" in line)
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.stderr.read()
    assert child.returncode != 0
    assert contents(built) == before


def test_two_processes_share_one_build_and_a_damaged_entry_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path))
    monkeypatch.setenv("CFLAGS", QUICK["CFLAGS"])
    script = [sys.executable, "-c", f"import veluforge; print(veluforge.load('{TOY}').action(0, {{3: 1}}))"]
    children = [subprocess.Popen(script, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [child.communicate()[0] for child in children] == ["158\n"] * 2
    (shared,) = tmp_path.glob("libraries/*/lib*.so")
    shared.write_bytes(shared.read_bytes()[:5000])
    assert programs.run(script).stdout == "158\n"


def test_a_cached_load_imports_none_of_the_generator():
    library(TOY)
    script = f"import sys, veluforge; veluforge.load('{TOY}'); print(*sys.modules)"
    modules = programs.run([sys.executable, "-c", script]).stdout.split()
    assert {"sympy", "gmpy2", "jinja2", "capstone", "rich", "veluforge.plan"}.isdisjoint(modules)


def test_ctrl_c_ends_a_long_call():
    library("csidh-512")
    script = (
        "import veluforge; lib = veluforge.load('csidh-512'); print(flush=True); lib.action(0, {3: 10**9})"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()
