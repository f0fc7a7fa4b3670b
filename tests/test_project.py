"""The manual's examples, and the order of the generator's stages."""

import ast
import re
import sys
from pathlib import Path

import pytest

from support import programs
from support.libraries import library

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "generator/veluforge"
STAGES = ["spec", "parameters", "plan", "programs", "sources", "library", "binding"]
USERS = ["timing", "tuning", "bench", "design", "verify", "cli"]


def examples(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    return blocks


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page):
    programs.run([sys.executable, "-c", "\n".join(examples(page, "python"))])


def test_c_example(tmp_path):
    folder = library("csidh-512").directory
    (tmp_path / "example.c").write_text(examples("docs/c.md", "c")[0])
    linking = [folder / "libcsidh_512.so", f"-Wl,-rpath,{folder}"]
    programs.run([programs.any_compiler(), "-I", folder / "include", "example.c", *linking], tmp_path)
    assert programs.run([tmp_path / "a.out"]).stdout == "done\n"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imported_packages(package):
    names = (name.split(".") for path in (PACKAGE / package).rglob("*.py") for name in imported_modules(path))
    return {parts[1] for parts in names if parts[0] == "veluforge"}


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_imports_a_later_one(stage):
    assert imported_packages(stage).isdisjoint(STAGES[STAGES.index(stage) + 1 :] + USERS)


def test_the_prover_imports_no_stage():
    assert imported_packages("prover") <= {"prover", "errors"}


def test_one_module_starts_processes():
    starters = [path.name for path in PACKAGE.rglob("*.py") if "subprocess" in imported_modules(path)]
    assert starters == ["process.py"]
