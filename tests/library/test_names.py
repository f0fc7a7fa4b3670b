"""A spec of any name builds, whatever the runtime calls its own things."""

import platform
import re
from dataclasses import replace
from pathlib import Path

import pytest

from support import programs
from support.libraries import slow
from veluforge.binding.opening import open_library
from veluforge.emit.names import PLACEHOLDER, SYSTEM_HEADERS, with_prefix
from veluforge.library.build import build
from veluforge.library.generation import generate
from veluforge.library.request import Request, make_request
from veluforge.resources import TEMPLATES
from veluforge.spec import read_spec

KINDS = {
    "toy-csidh-128": "ifma",
    "toy-csurf-54": "portable",
    "toy-dctidh-130": "portable",
    "toy-bsidh-37": "portable",
    "toy-crs-32": "portable",
}


def named(spec, name):
    return replace(read_spec(spec), name=name)


def identifiers(text):
    return set(re.findall(r"\b[A-Za-z]\w*", re.sub(r'/\*.*?\*/|"[^"\n]*"', "", text, flags=re.DOTALL)))


def sources(spec, name):
    return {
        path: text.decode() for path, text in generate(Request(named(spec, name), KINDS[spec]))[0].items()
    }


def clashing_prefixes(texts, private=None):
    """Those that would make a public name of a private one. The texts have the prefix "mine"."""
    words = set().union(*(identifiers(text) for path, text in texts.items() if path.endswith((".c", ".h"))))
    suffixes = tuple(word[4:] for word in words if word.lower().startswith("mine_") and word[5:])
    private = {word for word in private or words if not word.lower().startswith("mine_")}
    return {word.removesuffix(end).lower() for word in private for end in suffixes if word.endswith(end)}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0 -Werror")


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        *(("59", name) for name in ("batch", "public", "test")),
        *(slow("59", name) for name in ("next", "read", "fp", "fp2", "kernel", "group", "veluforge")),
        ("toy-crs-32", "torsion"),
        slow("toy-crs-32", "ring"),
        ("toy-bsidh-37", "two"),
    ],
)
def test_a_name_that_meets_a_private_one_builds(tmp_path, spec, name):
    build(make_request(named(spec, name)), tmp_path)
    lib = open_library(tmp_path)
    assert (lib.name, lib.fp.mul(lib.p - 2, 3)) == (name, lib.p - 6)


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the vector code is for x86-64")
@pytest.mark.parametrize("spec", KINDS)
def test_every_clashing_name_compiles(tmp_path, spec):
    texts = sources(spec, "mine")
    marked = {
        path.replace("mine", PLACEHOLDER): re.sub(
            r"\b(mine|MINE)(?=_|\.h)", lambda m: PLACEHOLDER if m[0].islower() else PLACEHOLDER.upper(), text
        )
        for path, text in texts.items()
    }
    # Include guards are all alike, so one stands for them.
    names = {name for name in clashing_prefixes(texts) if not name.startswith("veluforge_")}
    assert len(names) > 30
    # The other .c files are parts of these.
    compiled = {"selftest", *re.findall(r"obj/(\w+)\.o", texts["Makefile"])}
    units = [path for path in texts if path.endswith(".c") and Path(path).stem in compiled]
    assert "src/fp2_isogenies.c" in units
    for name in [*sorted(names), "veluforge_base_tasks"]:
        files = with_prefix(marked, name)
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        flags = ["-std=c11", "-fsyntax-only", "-Werror", "-mavx512ifma", "-iquote", ".", "-iquote", "src"]
        programs.run([programs.any_compiler(), *flags, *units], tmp_path)


def test_no_name_meets_one_in_the_programs_that_verify_compiles():
    text = "".join(path.read_text() for path in TEMPLATES.glob("verify/*.j2"))
    own = identifiers(re.sub(r"\{\{.*?\}\}\w*|\{%.*?%\}", " ", text))
    assert "run_exchange" in own
    header = sources("toy-dctidh-130", "mine")["include/mine.h"]
    assert clashing_prefixes({"mine.h": header}, own) == set()


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("name", ["stdint", "stddef", "features", "time", "assert"])
def test_a_header_does_not_hide_the_systems(tmp_path, name, compiler):
    assert name in SYSTEM_HEADERS
    (tmp_path / f"{name}.h").write_text(sources("toy-bsidh-37", name)[f"include/{name}.h"])
    for first in ("", "#include <stdio.h>\n#include <stdint.h>\n"):
        (tmp_path / "guest.c").write_text(
            f'{first}#include "{name}.h"\n#include <assert.h>\n#include <stdint.h>\n#include <time.h>\n'
            f"uint64_t used({name}_fp *a) {{ assert(a); return {name}_fp_legendre(a) + time(NULL); }}\n"
        )
        flags = ["-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", "-I", "."]
        programs.run([programs.require_compiler(compiler), *flags, "guest.c"], tmp_path)
