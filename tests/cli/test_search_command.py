"""The search for primes: its results, its checkpoint, and where it runs."""

import json
import random
import socket
import sys
from pathlib import Path

import pytest
import sympy

from support import commands
from veluforge.design import search, workers
from veluforge.design.primes import draw_prime
from veluforge.keyspace.space import key_count
from veluforge.parameters import derive
from veluforge.spec import read_spec

run = commands.run

SEARCH = ("search", "--bits", 64, "--keys", 16, "--family", "csurf", "--candidates", 6, "--best", 2, "--json")


def specs_in(folder):
    return {path.name: path.read_text() for path in Path(folder).glob("*.toml")}


def outcome(output):
    return [{**row, "path": Path(row["path"]).name} for row in json.loads(output)["primes"]]


@pytest.mark.parametrize(("bits", "twos"), [(32, 2), (32, 8), (64, 3), (127, 2), (255, 100), (512, 2)])
def test_primes_have_the_size_and_shape(bits, twos):
    primes = {draw_prime(bits, twos, random.Random(seed)) for seed in range(5)}
    assert len(primes) > 1
    for p in primes:
        factors = sympy.factorint(p + 1)
        assert sympy.isprime(p) and p.bit_length() == bits
        assert factors[2] == twos and max(factors) < 10 * bits + 1000


def test_the_best_primes_are_written_in_order(run):
    rows = json.loads(run(*SEARCH, "--jobs", 2))["primes"]
    assert len(rows) == 2 and rows[0]["cost"] <= rows[1]["cost"] and rows[0]["p"] != rows[1]["p"]
    for row in rows:
        parameters = derive(read_spec(row["path"]))
        assert (parameters.p, parameters.bits, parameters.family) == (int(row["p"]), 64, "csurf")
        assert parameters.key_space().rule == "batch" and key_count(parameters.key_space()) >= 2**16
    drawn = json.loads(Path("search-csurf-64/checkpoint.json").read_text())["results"]
    assert rows[0]["cost"] == min(cost for _, thorough, (cost, _) in drawn if thorough)
    assert outcome(run(*SEARCH, "--jobs", 1, "--seed", 1, "-o", "other"))[0]["p"] != rows[0]["p"]

    assert "other settings" in run(*SEARCH, "--seed", 1, status=2)
    Path(rows[0]["path"]).write_text("edited")
    assert "--force" in run(*SEARCH, status=2)
    assert Path(rows[0]["path"]).read_text() == "edited"


def test_an_interrupted_search_carries_on(run, monkeypatch):
    whole = outcome(run(*SEARCH, "--jobs", 1, "-o", "whole"))
    add = search.Checkpoint.add

    def add_until_interrupted(checkpoint, task, result):
        add(checkpoint, task, result)
        if len(checkpoint.results) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(search.Checkpoint, "add", add_until_interrupted)
    assert "carries on" in run(*SEARCH, "--jobs", 1, "-o", "parts", status=130)
    assert not specs_in("parts")
    assert outcome(run(*SEARCH, "--jobs", 1, "-o", "parts")) == whole
    assert "candidate 5 of 6" in run.said and "candidate 4 of 6" not in run.said
    assert specs_in("parts") == specs_in("whole")


def test_a_cluster_that_loses_a_worker_gives_the_local_result(run, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = outcome(run(*SEARCH, "--jobs", 1, "-o", "local"))
    add, lost = search.Checkpoint.add, []
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "dask"),
    ) as cluster:

        def add_and_lose_a_worker(checkpoint, task, result):
            add(checkpoint, task, result)
            if not lost:
                nanny = max(
                    cluster.workers.values(),
                    key=lambda nanny: len(cluster.scheduler.workers[nanny.worker_address].processing),
                )
                lost.append(nanny.worker_address)
                cluster.sync(nanny.process.process.kill)

        monkeypatch.setattr(search.Checkpoint, "add", add_and_lose_a_worker)
        assert outcome(run(*SEARCH, "--scheduler", cluster.scheduler_address, "-o", "cluster")) == local
        assert lost[0] not in cluster.scheduler.workers
    assert specs_in("cluster") == specs_in("local")


def test_a_scheduler_that_does_not_answer_is_reported(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach a Dask scheduler" in run(*SEARCH, "--scheduler", address, status=2)


def test_a_missing_dask_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dask[distributed]" in run(*SEARCH, "--scheduler", "unused", status=2)


@pytest.mark.parametrize("content", ["", "notes", "[]", "{}", '{"results": [[0, false, [1, "p = "]]]}'])
def test_another_file_is_not_taken_for_a_checkpoint(run, content):
    Path("mine").write_text(content)
    assert "not the checkpoint" in run(*SEARCH, "--checkpoint", "mine", status=2)
    assert Path("mine").read_text() == content


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--bits", 8], "--bits must be"),
        (["--bits", 10**30], "--bits must be"),
        (["--family", "crs"], "unknown family"),
        (["--twos", 2], "from 3 at least"),
        (["--twos", "9-4"], "must ascend"),
        (["--twos", "many"], "a number or a range"),
        (["--keys", -1], "log2"),
        (["--keys", 1000], "keys at most"),
        (["--candidates", 0], "--candidates"),
        (["--jobs", 2, "--scheduler", "unused"], "--jobs is for local processes"),
    ],
)
def test_bad_requests_are_refused(run, arguments, words):
    assert words in run(*SEARCH, *arguments, status=2)
    assert not list(Path().iterdir())
