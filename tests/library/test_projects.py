"""A project's library: a spec that names its record, and a folder that is loaded as it is."""

import json
import shutil
from dataclasses import replace
from importlib.metadata import version

import pytest

import veluforge
from support import commands, programs
from support.libraries import library, require_backend
from veluforge import CheckError, InputError, SpecError
from veluforge.cpu import host_cpu
from veluforge.library.request import make_request
from veluforge.spec import read_spec

run = commands.run
SPEC = 'name = "mine"\np = 419\n'


def sources(folder):
    return {
        name: (folder / name).read_bytes()
        for name in json.loads((folder / "manifest.json").read_text())["sources"]
    }


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(library("toy-csidh-419").directory, tmp_path / "library")


def test_a_clone_with_a_spec_and_its_record_rebuilds_the_same_sources(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    monkeypatch.setattr("veluforge.tuning.gain._SECONDS", 0)
    monkeypatch.setattr("veluforge.tuning.judges._MOST_SAMPLES", 16)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/mine.toml").write_text(SPEC + 'tuning = "records/mine.json"')
    assert "`tune` writes it" in run("build", "project/mine.toml", status=2)
    assert "`tune` writes it" in json.loads(run("inspect", "project/mine.toml", "--json"))["warnings"][0]
    said = run("build", "project/mine.toml", "--tune", "--backend", "portable")
    assert "Gain on constant-time exchange: " in said and "tuned by" in said

    shutil.move(tmp_path / "project", tmp_path / "clone")
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path / "other cache"))
    programs.veluforge("build", "mine.toml", folder=tmp_path / "clone")
    first = sources(tmp_path / "out/mine")
    assert first == sources(tmp_path / "clone/out/mine")
    assert first["tuning.json"] == (tmp_path / "clone/records/mine.json").read_bytes()
    assert not any(str(tmp_path).encode() in content for content in first.values())

    run("build", "--check", "clone/mine.toml")
    record = json.loads(first["tuning.json"])
    (tmp_path / "clone/records/mine.json").write_text(json.dumps(record | {"karatsuba_limbs": 9}))
    assert "the tuning record has changed" in run("build", "--check", "clone/mine.toml", status=1)


@pytest.mark.parametrize(
    "option", ["--all", "--check", "--untuned", "--tuning=x", "--target=aarch64-linux-gnu"]
)
def test_tuning_while_building_refuses_what_it_would_ignore(run, option):
    assert option.partition("=")[0] in run("build", "toy-csidh-419", "--tune", option, status=2)


def test_a_named_record_can_be_left_out_and_stays_in_a_written_spec(tmp_path):
    (tmp_path / "a.toml").write_text('p = 419\ntuning = "r.json"')
    spec = read_spec(tmp_path / "a.toml")
    assert (spec.name, spec.tuning) == ("toy-csidh-419", tmp_path.resolve() / "r.json")
    assert make_request(spec, tuning=False).record is None
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/b.toml").write_text(spec.to_file(tmp_path / "sub"))
    assert read_spec(tmp_path / "sub/b.toml").tuning == spec.tuning


@pytest.mark.parametrize("value", ['""', "true", '"a\\tuning.json"', '"\\u0000"'])
def test_a_bad_path_is_refused(value):
    with pytest.raises(SpecError, match="tuning must be"):
        read_spec(f'name = "a"\np = 419\ntuning = {value}')


def test_every_output_has_the_release(run, folder):
    release = veluforge.__version__
    assert release == version("veluforge")
    for name in ("manifest.json", "plan.json", "verification.json"):
        assert json.loads((folder / name).read_text())["generator"] == release
    assert f'_GENERATOR "{release}"' in (folder / "include/toy_csidh_419.h").read_text()
    assert f"Veluforge {release}" in (folder / "src/library.h").read_text()
    assert json.loads(run("inspect", "419", "--json"))["generator"] == release


@pytest.mark.filterwarnings("error")
def test_a_folder_is_loaded_with_no_compiler_and_no_cache(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("VELUFORGE_CACHE", str(tmp_path / "cache"))
    for source in (folder, str(folder)):
        lib = veluforge.load(source)
        assert lib.directory == folder and lib.action(0, {3: 1}) == 158
    assert not (tmp_path / "cache").exists()


def test_a_folder_that_was_built_again_gives_the_new_code(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    for p in (419, 839):
        (tmp_path / "mine.toml").write_text(SPEC.replace("419", str(p)))
        run("build", "mine.toml", "--backend", "portable")
        assert veluforge.load("out/mine").fp.mul(100, 100) == 10000 % p


def test_a_file_that_was_not_checked_warns_and_one_that_failed_is_refused(folder):
    report = folder / "verification.json"
    report.write_text(json.dumps(json.loads(report.read_text()) | {"passed": False}))
    with pytest.raises(CheckError, match="failed its checks"):
        veluforge.load(folder)
    with (folder / "libtoy_csidh_419.so").open("ab") as stream:
        stream.write(b"\0")
    with pytest.warns(UserWarning, match="not the file that was checked"):
        veluforge.load(folder)
    (folder / "libtoy_csidh_419.so").unlink()
    with pytest.raises(InputError, match="run make there"):
        veluforge.load(folder)


@pytest.mark.parametrize("argument", [{"backend": "fiat"}, {"keyspace": "other"}, {"tuning": False}])
def test_arguments_that_a_folder_cannot_follow_are_refused(folder, argument):
    with pytest.raises(InputError, match=f"leave {next(iter(argument))} out"):
        veluforge.load(folder, **argument)


def test_a_folder_for_another_cpu_is_refused_with_the_reason(monkeypatch):
    require_backend("asm")
    directory = library("toy-csidh-419", "asm").directory
    monkeypatch.setattr(
        "veluforge.registry.backends.host_cpu", lambda: replace(host_cpu(), features=frozenset())
    )
    with pytest.raises(InputError, match="asm back end, but this CPU does not report BMI2"):
        veluforge.load(directory)
    monkeypatch.setattr(
        "veluforge.binding.opening.host_cpu", lambda: replace(host_cpu(), architecture="s390x")
    )
    with pytest.raises(InputError, match="is for x86_64, and this CPU is s390x"):
        veluforge.load(directory)
