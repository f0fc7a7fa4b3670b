"""A library's own Makefile: its settings, and what it installs."""

import os
import platform
import re

import pytest

from support import programs
from support.libraries import library

NAME, PREFIX = "toy-csidh-419", "toy_csidh_419"
QUICK = "CFLAGS=-O0"


@pytest.fixture
def folder(tmp_path):
    return programs.copy_sources(library(NAME, "portable"), tmp_path / "library")


def make(folder, *arguments, status=0):
    outcome = programs.run(["make", "-j2", *arguments], folder, status=status)
    return outcome.stdout + outcome.stderr


def has_threads(path):
    return "omp" in programs.run(["readelf", "-d", path]).stdout


def private_libraries(prefix):
    return re.search(r"Libs.private: ?(.*)", (prefix / f"lib/pkgconfig/{PREFIX}.pc").read_text())[1]


def test_other_settings_make_everything_again_and_install_takes_what_is_built(folder, tmp_path):
    make(folder, QUICK)
    assert has_threads(folder / f"lib{PREFIX}.so")
    assert " -c " not in make(folder, QUICK)
    make(folder, QUICK, "OPENMP=")
    assert not has_threads(folder / f"lib{PREFIX}.so")
    assert " -c " not in make(folder, "check", "install", f"PREFIX={tmp_path}")
    assert not has_threads(tmp_path / f"lib/lib{PREFIX}.so") and private_libraries(tmp_path) == ""
    for setting in ("CPPFLAGS=-DTEXT='\"a b\"'", "CFLAGS=-O0 -g", "CC=gcc"):
        assert " -c " in make(folder, QUICK, "OPENMP=", setting, "obj/kernels.o")
    assert "takes the compiler's flag" in make(folder, "OPENMP=1", status=2)


def test_the_installed_openmp_runtime_is_the_one_that_was_linked(folder, tmp_path):
    """As with a clang outside Debian, whose runtime has no libomp.so.5."""
    clang = programs.require_compiler("clang")
    wrapper = tmp_path / "clang"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$1" in -print-file-name=*) echo "${{1#*=}}";; *) exec {clang} "$@";; esac\n'
    )
    wrapper.chmod(0o755)
    make(folder, QUICK, f"CC={wrapper}", "install", f"PREFIX={tmp_path}")
    runtime = private_libraries(tmp_path)
    assert os.path.isabs(runtime)
    sources = [folder / "example.c", tmp_path / f"lib/lib{PREFIX}.a", runtime]
    programs.run([programs.require_compiler("gcc"), "-I", tmp_path / "include", *sources], tmp_path)
    assert programs.run([tmp_path / "a.out"]).stdout.endswith("agree.\n")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="dispatch is for x86-64")
@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_dispatch_chooses_before_a_static_program_has_started(tmp_path, compiler):
    folder = programs.copy_sources(library("toy-csidh-128", "dispatch"), tmp_path / "library")
    settings = [f"CC={programs.require_compiler(compiler)}", "CFLAGS=-O0 -fstack-protector-all", "OPENMP="]
    make(folder, *settings, "libtoy_csidh_128.a")
    programs.run([compiler, "-static", "-I", "include", "example.c", "libtoy_csidh_128.a"], folder)
    assert programs.run([folder / "a.out"]).stdout.endswith("agree.\n")
