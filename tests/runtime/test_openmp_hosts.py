"""Static libraries in programs that bring OpenMP runtimes of their own."""

import re
from pathlib import Path

import pytest

from support import programs
from support.libraries import judged_keys, library, slow

NAME, PREFIX = "toy-csidh-128", "toy_csidh_128"


@pytest.fixture(scope="module", params=["clang", "gcc"])
def built(request, tmp_path_factory):
    folder = programs.copy_sources(library(NAME), tmp_path_factory.mktemp(request.param) / "library")
    programs.run(["make", "-s", f"CC={programs.require_compiler(request.param)}"], folder)
    return folder


def runtime(compiler):
    """As CMake's OpenMP::OpenMP_C names it."""
    command = [programs.require_compiler(compiler), "-fopenmp", "-shared", "-Wl,--trace", "-x", "c"]
    trace = programs.run([*command, "/dev/null", "-o", "/dev/null"]).stdout
    return re.search(r"/\S*libg?omp\.so\S*", trace)[0]


def host(built, name, folder, *libraries):
    sources = [programs.PROGRAMS / f"{name}.c", built / f"lib{PREFIX}.a", "-Wl,--no-as-needed", *libraries]
    flags = [*programs.macros(PREFIX), "-iquote", built, "-pthread"]
    programs.run([programs.require_compiler("gcc"), *flags, *sources, "-o", folder / name])
    return folder / name


@pytest.mark.parametrize(("count", "runs"), [(10_000, 1), slow(100_000, 10)])
@pytest.mark.parametrize("order", [("gcc", "clang"), ("clang", "gcc")], ids=["libgomp first", "libomp first"])
def test_verdicts_are_right_in_either_link_order(built, tmp_path, order, count, runs):
    (tmp_path / "keys").write_bytes(judged_keys(NAME, count))
    program = host(built, "many_keys", tmp_path, *map(runtime, order))
    outcome = programs.run([program, tmp_path / "keys", count, runs])
    assert outcome.stdout == f"{count * runs // 2} valid, 0 wrong, 0 hooks on other threads\n"


def test_a_fork_spares_the_hosts_threads_until_we_start_our_own(built, tmp_path):
    program = host(built, "forking_host", tmp_path, "-fopenmp", runtime("gcc"), runtime("clang"))
    assert programs.run([program]).stdout == "3\n"


def test_no_source_asks_openmp_which_thread_it_is():
    root = Path(__file__).parents[2]
    asking = re.compile(r"omp_get_(thread_num|num_threads)\(|#pragma omp (?!parallel num_threads)")
    sources = [*root.glob("runtime/**/*.[ch]"), *root.glob("templates/**/*.j2")]
    assert len(sources) > 100
    assert [path.name for path in sources if asking.search(path.read_text())] == []
