"""The product as it is installed, away from the checkout."""

import shutil
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from support import programs
from support.libraries import slow

ROOT = Path(__file__).parents[2]
CHECK = """
import subprocess, sys
sys.path.insert(0, {tests!r})
import veluforge
from support.libraries import vectors

assert veluforge.__file__.startswith({site!r})
for name in {names!r}:
    if {by_make!r}:
        subprocess.run([{site!r} + "/bin/veluforge", "build", name], check=True, stdout=sys.stderr)
        subprocess.run(["make", "-sj2", "-C", "out/" + name, "BACKEND=fiat"], check=True, stdout=sys.stderr)
    lib = veluforge.load("out/" + name) if {by_make!r} else veluforge.load(name, "fiat")
    assert lib.backend == "fiat"
    for case in vectors("isogeny", name)["cases"]:
        assert lib.isogeny(case["A"], case["xP"], case["l"], case["xQ"]) == (case["A_out"], case["xQ_out"])
    if name.startswith(("csidh", "csurf")):
        for case in vectors("action", name)["cases"]:
            assert lib.action(case["A"], dict(zip(lib.degrees, case["e"]))) == case["A_out"]
    if name.startswith(("csidh-512", "csurf")):
        for case in vectors("supersingular", name)["cases"]:
            assert lib.validate(case["A"]) == case["valid_key"]
print("checked")
"""
RECORDED = [
    "csidh-512",
    "csidh-1024",
    "csurf-511",
    "csurf-512",
    "bsidh-256",
    "sqisign-r1-level1",
    "sqisign-r1-level5",
    "p1792",
]


def wheel(folder):
    programs.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT])
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists() or shutil.which("git") is None:
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.resolve().as_uri()}"


@pytest.mark.parametrize(
    ("source", "names", "by_make"),
    [
        (wheel, ["toy-csidh-128"], False),
        slow(wheel, RECORDED, False),
        slow(wheel, ["csidh-512", "csidh-1024", "csurf-512", "bsidh-256", "p1792"], True),
        slow(git_url, ["toy-csidh-128"], False),
    ],
)
def test_fiat_vectors_as_installed(tmp_path, source, names, by_make):
    site = tmp_path / "site"
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    programs.run([sys.executable, "-m", "pip", "install", *options, source(tmp_path / "dist")])
    # Without `site` the editable install is out of sight, and only its dependencies are found.
    path = f"{site}:{sysconfig.get_path('purelib')}"
    environment = {"PYTHONPATH": path, "VELUFORGE_CACHE": str(tmp_path / "cache")}
    script = CHECK.format(tests=str(ROOT / "tests"), site=str(site), names=names, by_make=by_make)
    assert programs.run([sys.executable, "-S", "-c", script], tmp_path, environment).stdout == "checked\n"
    assert "p1792" in programs.run([site / "bin/veluforge", "list"], tmp_path, environment).stdout


@pytest.mark.slow
def test_the_lowest_versions_of_the_dependencies_work(tmp_path):
    floors = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    programs.run([sys.executable, "-m", "venv", tmp_path / "venv"])
    pins = [floor.replace(">=", "==") for floor in floors]
    programs.run([tmp_path / "venv/bin/pip", "install", *pins, wheel(tmp_path / "dist")])

    def command(*arguments, status=0):
        environment = {"PYTHONPATH": "", "VELUFORGE_CACHE": str(tmp_path / "cache"), "CFLAGS": "-O0"}
        outcome = programs.run([tmp_path / "venv/bin/veluforge", *arguments], tmp_path, environment, status)
        return outcome.stdout + outcome.stderr

    (tmp_path / "mine.toml").write_text('name = "mine"\np = "4·3·5·7 - 1"\n', "utf-16")
    assert " [default: auto]" in command("keygen", "--help")
    assert "Missing argument" in command("keygen", status=2)
    assert "self-test passed" in command("build", "mine.toml")
    assert "FAILED" not in command("verify", "out/mine")
    assert "Tuned mine" in command("tune", "mine.toml", "-o", "record.json")
