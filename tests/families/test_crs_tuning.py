"""Specs, bounds, tuning, benchmarks and commands for ordinary curves."""

import itertools
import json
import math
import sys
from dataclasses import replace

import pytest

import veluforge
from support import programs
from support.libraries import library
from veluforge import InputError, SpecError
from veluforge.api.status import StepMethod
from veluforge.families.crs.benchmark import EXTENSION_DEGREES, POLYNOMIAL_DEGREES
from veluforge.families.crs.bounds import cheapest_key_space
from veluforge.families.crs.frobenius import counted_trace
from veluforge.families.crs.plan import plan_walk
from veluforge.families.crs.tuning import time_degrees
from veluforge.keyspace.space import key_count
from veluforge.parameters import derive, describe
from veluforge.plan.planner import make_plan
from veluforge.plan.record import Record, parse_record
from veluforge.plan.steps import StepCost
from veluforge.spec import read_spec

TOY = read_spec("toy-crs-32")
TOY_TEXT = replace(TOY, key_spaces=()).to_toml()


def command(*words, status=0, environment=None):
    return programs.run([sys.executable, "-m", "veluforge", *words], environment=environment, status=status)


def test_a_missing_trace_is_counted():
    pytest.importorskip("cypari")
    parameters = derive(replace(TOY, trace=None))
    assert (parameters.trace, parameters.degrees) == (12540, derive(TOY).degrees)
    with pytest.raises(SpecError, match="supersingular"):
        derive(replace(TOY, trace=None, start_a=0))


def test_a_missing_trace_without_pari(monkeypatch):
    monkeypatch.setitem(sys.modules, "cypari", None)
    counted_trace.cache_clear()
    with pytest.raises(SpecError, match=r"add trace .* or `pip install cypari`"):
        derive(replace(TOY, trace=None))


def test_inspect_gives_eigenvalues_and_orders():
    assert describe(derive(TOY))["directions"][3] == {"degree": 13, "eigenvalues": [9, 12], "orders": [3, 2]}


def test_the_range_rule():
    spec = read_spec(TOY_TEXT + "[key_spaces.k]\nbounds = '[5] + [0]*9'\nnegative_bounds = 1")
    assert read_spec(spec.to_toml()) == spec
    assert key_count(derive(spec).key_space()) == 7 * 2**9
    for text, message in [
        (TOY_TEXT + "[key_spaces.k]\nrule = 'range'\nbounds = 1", "takes negative_bounds"),
        (TOY_TEXT + "[key_spaces.k]\nrule = 'symmetric'\nbounds = 1\nnegative_bounds = 1", "no other does"),
        (TOY_TEXT + "[key_spaces.k]\nbounds = 1\nnegative_bounds = [1]", "negative_bounds has 1 entries"),
        (TOY_TEXT + "[key_spaces.k]\nbounds = 1\nnegative_bounds = -1", "0 to 32767"),
        (TOY_TEXT + "[key_spaces.k]\nrule = 'parity'\nbounds = 1", "crs family has no parity rule"),
        ("p = 419\n[key_spaces.k]\nbounds = 1\nnegative_bounds = 2", "csidh family has no range rule"),
    ]:
        with pytest.raises(SpecError, match=message):
            derive(read_spec(text))


def test_bounds_come_close_to_the_best_of_all():
    costs = [(StepCost(0, 1), StepCost(4, 9)), (StepCost(3, 5), StepCost(3, 5)), (None, StepCost(1, 12))]

    def mean(pair, up, down):
        runs = [cost.of(n) for cost, bound in zip(pair, (up, down), strict=True) for n in range(1, bound + 1)]
        return sum(runs) / (up + down + 1)

    choices = [
        [(up + down + 1, mean(pair, up, down)) for up in range(ups) for down in range(5)]
        for pair, ups in zip(costs, (40, 6, 1), strict=True)
    ]
    best = min(
        sum(cost for _, cost in choice)
        for choice in itertools.product(*choices)
        if math.prod(size for size, _ in choice) >= 2**9
    )
    space, claimed = cheapest_key_space("k", costs, 9)
    chosen = list(zip(costs, space.bounds, space.negative_bounds, strict=True))
    assert math.prod(up + down + 1 for _, up, down in chosen) >= 2**9
    assert best <= sum(mean(*entry) for entry in chosen) == pytest.approx(claimed)
    assert claimed < 1.1 * best
    with pytest.raises(InputError, match=r"2\^15.0 keys at most"):
        cheapest_key_space("k", costs[2:], 16)


def test_timings_choose_the_methods():
    parameters, lib = derive(TOY), library("toy-crs-32", flavour="checked")
    walk = plan_walk(make_plan(parameters, "portable"))
    known = dict.fromkeys(set(lib.degrees) - {3, 41})
    timed = dict(time_degrees(lib._native, walk, known, lambda stage, done: None))
    assert {degree: list(costs) for degree, costs in timed.items()} == {3: [1, 2], 41: [7, 28]}
    assert all(set(costs) == {StepMethod.ELKIES, StepMethod.TORSION} for costs in timed[41].values())

    timed[41][7] = {StepMethod.ELKIES: StepCost(0, 9), StepMethod.TORSION: StepCost(0, 8)}
    timed[41][28] = {StepMethod.ELKIES: StepCost(0, 8), StepMethod.TORSION: StepCost(0, 9)}
    record = Record(TOY.p, "cpu", "cc", "portable", step_ticks=timed)
    assert parse_record(record.to_json().encode()) == record
    up, down = plan_walk(make_plan(parameters, "portable", record=record)).directions[lib.degrees.index(41)]
    assert (up.method, down.method) == (StepMethod.TORSION, StepMethod.ELKIES)
    with pytest.raises(InputError, match="unknown key 'velu'"):
        parse_record(record.to_json().replace("torsion", "velu").encode())


def test_the_bounds_command_prints_a_key_space():
    printed = command("bounds", "toy-crs-32", "--keys", "40").stdout
    assert 40 <= derive(read_spec(TOY_TEXT + printed)).key_space("tuned-40").bits < 41
    for name in ("bounds", "tables"):
        assert "crs family" in command(name, "csidh-512", status=2).stderr


@pytest.mark.slow
def test_the_tables_command_writes_what_c_programs_take(tmp_path):
    assert "tables of toy-crs-32" in command("tables", "toy-crs-32", "-o", tmp_path).stdout
    written = {int(path.stem): path.read_bytes() for path in tmp_path.iterdir()}
    assert written and written == library("toy-crs-32").make_tables()


@pytest.mark.slow
def test_tuning_keeps_the_meaning_of_keys(tmp_path):
    printed = command("tune", "toy-crs-32", "-o", tmp_path / "record").stdout
    assert "[key_spaces.tuned-16]" in printed
    assert set(parse_record((tmp_path / "record").read_bytes()).step_ticks) == set(derive(TOY).degrees)
    tuned = veluforge.load("toy-crs-32", tuning=tmp_path / "record")
    assert tuned.keygen(bytes(32)) == library("toy-crs-32").keygen(bytes(32))


@pytest.mark.slow
def test_bench_has_the_two_tables():
    report = json.loads(command("bench", "toy-crs-32", "--seconds", "12", "--json").stdout)
    assert tuple(row["degree"] for row in report["x_to_the_p"])[:5] == POLYNOMIAL_DEGREES[:5]
    assert tuple(row["degree"] for row in report["extension_xmul"])[:5] == EXTENSION_DEGREES[:5]
    skipped = " ".join(row["what"] for row in report["skipped"])
    for peer in ("FLINT", "PARI"):
        assert (peer in report["x_to_the_p"][0]["ticks"]) != (peer in skipped)
    assert "shared_secret" in [row["operation"] for row in report["protocols"]]
