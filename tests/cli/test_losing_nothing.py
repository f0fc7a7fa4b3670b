"""A command that fails changes none of its outputs, and none deletes what it did not write."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import commands, programs
from support.libraries import library
from veluforge.errors import InputError
from veluforge.library import install
from veluforge.library.build import build
from veluforge.library.request import make_request
from veluforge.library.staging import staging
from veluforge.outputs import Output, write_outputs

run = commands.run

TOY = "toy-csidh-419"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def shell(line, folder, status):
    return programs.run(
        ["sh", "-c", f"{shlex.quote(sys.executable)} -m veluforge {line}"], folder, None, status
    )


def fail_on(monkeypatch, name):
    """The first move onto a file of this name fails."""
    rename, failures = os.rename, [OSError(5, "Input/output error")]

    def failing(source, target):
        if Path(target).name == name and failures:
            raise failures.pop()
        rename(source, target)

    monkeypatch.setattr(os, "rename", failing)


@pytest.mark.parametrize(
    "line",
    [
        f"keygen {TOY} old /proc/a.pub --force",
        f"keygen {TOY} old --force >/dev/full",
        f"keygen {TOY} old --force >&-",
        f"keygen {TOY} new >&-",
        f"vectors {TOY} -o . --count 1",
        f"vectors {TOY} -o . --count 1 --force >/dev/full",
        f"optimise {TOY} --keys 3 -o old --force >/dev/full",
        f"compare {TOY} {TOY} --time variable --seconds 0.1 --csv old --plot /proc/a.png --force",
        "tables toy-crs-32 -o . >/dev/full",
    ],
)
def test_a_failed_command_changes_no_output(tmp_path, line):
    before = {"old": b"precious", f"exchange-{TOY}.json": b"mine", "3.table": b"mine"}
    fill(tmp_path, before)
    error = shell(line, tmp_path, 2).stderr
    assert error.splitlines()[-1].startswith("error: ") and "Traceback" not in error
    assert contents(tmp_path) == before


@pytest.mark.parametrize("before", [{}, {"a": b"old a", "b": b"old b", "c": b"old c"}])
def test_outputs_are_put_back_if_the_last_cannot_be_moved_in(tmp_path, monkeypatch, before):
    fill(tmp_path, before)
    outputs = [Output(tmp_path / name, b"new") for name in "abc"]
    fail_on(monkeypatch, "c")
    with pytest.raises(InputError, match="Input/output error"):
        write_outputs(outputs, force=bool(before))
    assert contents(tmp_path) == before
    write_outputs(outputs, force=bool(before))
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


def test_a_library_is_put_back_if_the_new_one_cannot_be_moved_in(tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    build(make_request(TOY, "portable"), tmp_path)
    (tmp_path / "src/library.h").write_text("edited")
    before = contents(tmp_path)
    fail_on(monkeypatch, install.FILE_NAME)
    with pytest.raises(InputError, match="Input/output error"):
        build(make_request("59", "portable"), tmp_path)
    assert contents(tmp_path) == before


def test_clearing_the_cache_takes_only_what_was_cached(run, tmp_path, monkeypatch):
    folders = ("libraries", "libraries/mine", "tables", "tables/mine", "fiat", "timing")
    mine = {f"{folder}/{name}": b"mine" for folder in folders for name in ("3.table", "a.so", "a.json.xz")}
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path))
    monkeypatch.setenv("CFLAGS", "-O0")
    run("tables", "toy-crs-32")
    programs.run([sys.executable, "-c", "from veluforge.measure.harness import ticks; ticks()"])
    assert {name.split("/")[0] for name in contents(tmp_path)} >= {"libraries", "tables", "timing"}
    fill(tmp_path, mine)
    run("cache", "clear")
    assert {name: text for name, text in contents(tmp_path).items() if not name.startswith("locks/")} == mine


def test_tuning_spares_a_file_that_is_named_like_its_checkpoint(run, tmp_path):
    (tmp_path / "x.json.partial").write_text("mine")
    run("tune", TOY, "--metric", "mults", "-o", "x.json")
    assert sorted(contents(tmp_path)) == ["x.json", "x.json.partial"]
    assert (tmp_path / "x.json.partial").read_text() == "mine"


def working_in(folder):
    """The processes whose working folder is below this one."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link] * os.readlink(link).startswith(str(folder))
        except OSError:
            continue
    return found


@pytest.mark.parametrize(
    ("number", "through"), [(signal.SIGTERM, "command"), (signal.SIGHUP, "command"), (signal.SIGTERM, "load")]
)
def test_a_signal_ends_the_compilers_and_leaves_no_staging(tmp_path, number, through):
    compiler = tmp_path / "stuck"
    compiler.write_text(
        f'#!/bin/sh\ncase "$*" in *src/*) touch {tmp_path}/started; exec sleep 100;; esac\n'
        f'exec {programs.any_compiler()} "$@"\n'
    )
    compiler.chmod(0o755)
    arguments = {
        "command": ["-m", "veluforge", "build", TOY, "-o", tmp_path / "lib"],
        "load": ["-c", f"import veluforge; veluforge.load('{TOY}')"],
    }[through]
    with subprocess.Popen(
        [sys.executable, *arguments],
        env={**os.environ, "CC": str(compiler), "VELUFORGE_CACHE": str(tmp_path / "cache")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as child:
        while not (tmp_path / "started").exists():
            assert child.poll() is None
            time.sleep(0.05)
        assert working_in(tmp_path)
        child.send_signal(number)
        assert b"Traceback" not in child.stderr.read()
    assert child.returncode == -number
    assert list(tmp_path.rglob(".veluforge-*")) == []
    deadline = time.monotonic() + 30
    while working_in(tmp_path):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_build_removes_abandoned_staging_and_no_other(tmp_path):
    script = (
        "import os, pathlib; from veluforge.library.staging import staging\n"
        "with staging(pathlib.Path()): os._exit(0)"
    )
    (tmp_path / ".veluforge-my_notes").mkdir()
    with staging(tmp_path) as in_use:
        programs.run([sys.executable, "-c", script], tmp_path)
        assert len(list(tmp_path.iterdir())) == 3
        programs.veluforge("build", TOY, "-o", tmp_path)
        assert {path.name for path in tmp_path.glob(".veluforge-*")} == {".veluforge-my_notes", in_use.name}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("list >/dev/full", "cannot write to standard output: No space left"),
        ("--help >/dev/full", "cannot write to standard output"),
        ("--version >&-", "cannot write to standard output"),
        (f"validate {TOY} - <&-", "standard input"),
        ("inspect - <&-", "standard input"),
        ("inspect - 0>/dev/null", "standard input"),
    ],
)
def test_a_full_or_closed_stream_gets_one_line(tmp_path, line, cause):
    (error,) = shell(line, tmp_path, 2).stderr.splitlines()
    assert error.startswith("error: ") and cause in error


@pytest.mark.parametrize("notes", ["2>&-", "2>/dev/full"])
def test_notes_that_cannot_be_shown_reach_no_result(tmp_path, notes):
    shell(f"keygen 419 c.key >c.pub {notes}", tmp_path, 0)
    private, public = (bytes.fromhex((tmp_path / name).read_text()) for name in ("c.key", "c.pub"))
    assert library(TOY).public_key(private) == public
