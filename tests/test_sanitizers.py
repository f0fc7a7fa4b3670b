"""The isogeny vectors on several threads, under clang's sanitizers."""

import pytest

from support import programs
from support.libraries import encoded_isogenies, library, vectors

pytestmark = pytest.mark.slow

SETS = [
    *("toy-csidh-419", "toy-csidh-64", "toy-csidh-128", "csidh-512", "csidh-1024", "p1792"),
    *("sqale-2048", "sqale-4096", "sqale-9216"),
    *("toy-bsidh-37", "bsidh-256", "sqisign-r1-level1", "sqisign-r1-level5"),
]
SANITIZERS = {
    # Scratch is one allocation, so the runtime's own checks guard the pieces of it.
    "address,undefined": "-fno-sanitize-recover=all -DVELUFORGE_CHECKED",
    "thread": "",
}
# libomp itself is not instrumented; its Archer tool tells the sanitizer of its barriers.
ENVIRONMENT = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1 halt_on_error=1", "OMP_STACKSIZE": "1M"}


@pytest.mark.parametrize("sanitizer", SANITIZERS)
@pytest.mark.parametrize("name", SETS)
def test_isogeny_vectors(tmp_path, name, sanitizer):
    clang = programs.require_compiler("clang")
    lib, known = library(name), vectors("isogeny", name)
    folder, prefix, field = lib.directory, name.replace("-", "_"), known["field"]
    curve_prefix = prefix if field == "fp" else f"{prefix}_fp2"
    macros = [f"-DP(x)={prefix}_##x", f"-DC(x)={curve_prefix}_##x", f"-DF(x)={prefix}_{field}##x"]
    flags = ["-O1", "-fopenmp", "-march=native", f"-fsanitize={sanitizer}", *SANITIZERS[sanitizer].split()]
    # The other units come uninstrumented from the archive.
    sources = [programs.PROGRAMS / "vectors.c", folder / f"src/{field}_isogenies.c", folder / "src/fields.c"]
    includes = ["-iquote", folder, "-iquote", folder / "src", f'-DHEADER="include/{prefix}.h"']
    programs.run(
        [clang, *flags, *macros, *includes, *sources, folder / f"lib{prefix}.a", "-o", tmp_path / "check"]
    )
    (tmp_path / "cases").write_bytes(
        b"".join(encoded_isogenies(known["cases"], (lib.p.bit_length() + 63) // 64 * 8))
    )
    (tmp_path / "known-leaks").write_text("leak:libomp\n")
    environment = {**ENVIRONMENT, "LSAN_OPTIONS": f"suppressions={tmp_path / 'known-leaks'}"}
    # Address randomisation on recent kernels can take the memory that the sanitizers map.
    outcome = programs.run(["setarch", "-R", tmp_path / "check", tmp_path / "cases"], environment=environment)
    assert outcome.stdout == f"{len(known['cases'])} cases\n"
