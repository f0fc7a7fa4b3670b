"""`make lint` holds the package to the import rules in pyproject.toml. Each rule must catch a breach."""

import shutil
import sys
from pathlib import Path

import pytest

from support import programs

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("module", "line", "rule"),
    [
        ("plan/new.py", "from ..emit import tree", "No stage imports a later one"),
        ("spec/new.py", "def late(): from veluforge import load", "No stage imports a later one"),
        ("unplaced.py", "", "No stage imports a later one"),
        ("prover/new.py", "import veluforge.spec", "The prover shares no code with the generator"),
        ("library/new.py", "from subprocess import run", "One module starts processes"),
    ],
)
def test_a_breach_is_caught(tmp_path, module, line, rule):
    shutil.copytree(
        ROOT / "generator/veluforge", tmp_path / "veluforge", ignore=shutil.ignore_patterns("*.pyc")
    )
    (tmp_path / "veluforge" / module).write_text(line)
    command = [Path(sys.executable).with_name("lint-imports"), "--config", ROOT / "pyproject.toml"]
    report = programs.run(command, tmp_path, {"PYTHONPATH": str(tmp_path), "COLUMNS": "200"}, status=1).stdout
    assert f"{rule} BROKEN" in report and "2 kept, 1 broken" in report
