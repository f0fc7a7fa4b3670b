"""The benchmark beside peers, in bench/: its arithmetic and its guards."""

import importlib
import json
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from support.libraries import require_backend
from veluforge import process
from veluforge.spec import read_spec
from veluforge.timing.sampling import Samples

ROOT = Path(__file__).parent.parent


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: importlib.import_module(f"bench.{name}")


def run(folder, *arguments):
    path = folder / "report.json"
    outcome = process.run([sys.executable, "-m", "bench", *arguments, "--json", path], directory=ROOT)
    return outcome.stdout, json.loads(path.read_text())


def test_a_figure_is_judged_by_its_back_ends_goal(module):
    rows = module("rows")
    goals = {"asm": rows.at_least(1.5), "ifma": rows.at_least(3)}
    row = rows.speed_up("job", Samples((10, 20, 10)), "peer", Samples((20, 40, 900)), goals, estimate=True)
    assert row.figure.median == 2
    assert [row.to_json(backend)["met"] for backend in ("asm", "ifma", "portable")] == [True, False, None]
    cells = rows.cells(row.to_json("ifma"))
    assert cells[4].startswith("~2.00") and "MISSED" in cells
    assert rows.at_most(2).is_met(1.9) and not rows.at_most(2).is_met(2.1)


@pytest.mark.parametrize("squaring", [False, True])
@pytest.mark.parametrize("peer", ["gmp", "openssl"])
def test_system_libraries_give_montgomery_products(module, peer, squaring):
    try:
        # It raises if the product is wrong.
        name, calls = getattr(module("bignums"), peer)(read_spec("p1792").p, squaring=squaring)
    except module("rows").UnavailableError as error:
        pytest.skip(str(error))
    assert name.lower().startswith(peer) and calls(1) > 0


@pytest.mark.parametrize(("content", "reason"), [(None, "not installed"), (bytes(1000), "portable build")])
def test_a_missing_or_portable_highctidh_is_skipped_with_the_way_out(tmp_path, content, reason):
    if content:
        (tmp_path / f"highctidh_512{EXTENSION_SUFFIXES[0]}").write_bytes(content)
    text, report = run(tmp_path, "fields", "actions", "--backend", "portable", "--highctidh", tmp_path)
    assert not report["rows"] and [row["suite"] for row in report["skipped"]] == ["fields", "actions"]
    assert reason in text and "HIGHCTIDH_PORTABLE=0" in text


@pytest.mark.slow
def test_a_short_run_beside_highctidh(tmp_path):
    require_backend("asm")
    text, report = run(tmp_path, "isogeny", "exchange", "--seconds", "0")
    if report["skipped"]:
        pytest.skip(report["skipped"][0]["reason"])
    assert all(row["what"] in text for row in report["rows"])
    timed, counted = report["rows"][:2]
    assert len(timed["ours"]["samples"]) == len(timed["theirs"]["samples"]) == 5
    assert counted["met"] and counted["figure"]["median"] == timed["counts"]["products"]
