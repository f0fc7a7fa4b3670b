"""The isogeny vectors, the curves' functions, and many keys on several threads, under clang's sanitizers."""

import pytest

from support import programs
from support.libraries import encoded_isogenies, judged_keys, library, slow, vectors

SLOW_SETS = [
    *("toy-csidh-419", "toy-csidh-64", "csidh-512", "csidh-1024", "p1792"),
    *("sqale-2048", "sqale-4096", "sqale-9216"),
    *("bsidh-256", "sqisign-r1-level1", "sqisign-r1-level5"),
]
SANITIZERS = {
    # Scratch is one allocation, so the runtime's own checks guard the pieces of it.
    "address,undefined": "-fno-sanitize-recover=all -DVELUFORGE_CHECKED",
    "thread": "",
}
# libomp itself is not instrumented; its Archer tool tells the sanitizer of its barriers.
ENVIRONMENT = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1 halt_on_error=1", "OMP_STACKSIZE": "1M"}


def sanitized(lib, field, sanitizer, program, macros, folder, more_units=()):
    """A function that runs tests/c/PROGRAM.c on that field's code, and gives its output."""
    clang, sources = programs.require_compiler("clang"), lib.directory
    prefix = lib.name.replace("-", "_")
    flags = ["-O1", "-fopenmp", "-march=native", f"-fsanitize={sanitizer}", *SANITIZERS[sanitizer].split()]
    flags += [*programs.macros(prefix), *macros, "-iquote", sources, "-iquote", sources / "src"]
    # The other units come uninstrumented from the archive.
    units = [
        programs.PROGRAMS / f"{program}.c",
        sources / f"src/{field}_isogenies.c",
        sources / "runtime/field/fields.c",
        *(sources / "src" / name for name in more_units),
    ]
    programs.run([clang, *flags, *units, sources / f"lib{prefix}.a", "-o", folder / program])
    (folder / "known-leaks").write_text("leak:libomp\n")
    environment = {**ENVIRONMENT, "LSAN_OPTIONS": f"suppressions={folder / 'known-leaks'}"}
    # Address randomisation on recent kernels can take the memory that the sanitizers map.
    command = ["setarch", "-R", folder / program]
    return lambda *arguments: programs.run([*command, *arguments], environment=environment).stdout


@pytest.mark.parametrize("sanitizer", SANITIZERS)
@pytest.mark.parametrize("name", ["toy-csidh-128", "toy-bsidh-37", *map(slow, SLOW_SETS)])
def test_isogeny_vectors(tmp_path, name, sanitizer):
    lib, known = library(name), vectors("isogeny", name)
    prefix, field = name.replace("-", "_"), known["field"]
    curve_prefix = prefix if field == "fp" else f"{prefix}_fp2"
    macros = [f"-DC(x)={curve_prefix}_##x", f"-DF(x)={prefix}_{field}##x"]
    (tmp_path / "cases").write_bytes(
        b"".join(encoded_isogenies(known["cases"], (lib.p.bit_length() + 63) // 64 * 8))
    )
    check = sanitized(lib, field, sanitizer, "vectors", macros, tmp_path)
    assert check(tmp_path / "cases") == f"{len(known['cases'])} cases\n"


def test_points_pairings_and_chains(tmp_path):
    lib = library("toy-bsidh-37")
    assert sanitized(lib, "fp2", "address,undefined", "curves", [], tmp_path, ["fp2_points.c"])() == "done\n"


@pytest.mark.parametrize("sanitizer", SANITIZERS)
@pytest.mark.parametrize("name", ["toy-csurf-54", slow("toy-csidh-128")])
def test_many_keys(tmp_path, name, sanitizer):
    (tmp_path / "keys").write_bytes(judged_keys(name, 200))
    check = sanitized(library(name), "fp", sanitizer, "many_keys", [], tmp_path)
    assert check(tmp_path / "keys", 200, 1) == "100 valid, 0 wrong, 0 hooks on other threads\n"
