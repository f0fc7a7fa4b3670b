"""The description of the C interface, against the compiler and the built libraries."""

import ctypes

import pytest

from support import programs
from support.libraries import described_names, exported_names, library
from veluforge.api.model import Struct, declared
from veluforge.binding.fields import FpCodec
from veluforge.binding.native import Native

# Each family, and the key rule that changes the interface.
SPECS = ("2^255-19", "toy-csidh-64", "toy-csurf-54", "toy-dctidh-130", "toy-bsidh-37", "toy-crs-32")


def native_of(spec):
    return Native(library(spec).directory)


@pytest.mark.parametrize("spec", SPECS)
def test_structs_are_laid_out_as_the_compiler_does(tmp_path, spec):
    native, expected = native_of(spec), {}
    prefix = native.manifest.prefix
    for struct in declared(native.sections, Struct):
        name, mirror = f"{prefix}_{struct.name}", getattr(native, struct.name)
        expected[f"sizeof({name})"] = ctypes.sizeof(mirror)
        expected[f"_Alignof({name})"] = ctypes.alignment(mirror)
        for member, _ in mirror._fields_:
            expected[f"offsetof({name}, {member})"] = getattr(mirror, member).offset
            expected[f"sizeof((({name} *)0)->{member})"] = getattr(mirror, member).size
    lines = ["#define VELUFORGE_INTERNAL", f'#include "include/{prefix}.h"', "#include <stdio.h>"]
    lines += ["int main(void) {", *(f'printf("%zu\\n", {question});' for question in expected), "}"]
    (tmp_path / "layout.c").write_text("\n".join(lines))
    programs.run([programs.any_compiler(), "-iquote", native.directory, "layout.c", "-o", "layout"], tmp_path)
    answers = map(int, programs.run([tmp_path / "layout"]).stdout.split())
    assert len(expected) > 80
    assert dict(zip(expected, answers, strict=True)) == expected


@pytest.mark.parametrize("spec", SPECS)
def test_a_library_exports_what_is_described_and_no_more(spec):
    native = native_of(spec)
    assert exported_names(native) == described_names(native)


def test_a_name_that_is_not_described_is_an_error():
    native = native_of("toy-csidh-64")
    for name in ("fp_mull", "to_castryck_decru", "kernel_mul"):
        with pytest.raises(AttributeError, match=f"toy-csidh-64 describes no {name}"):
            getattr(native, name)
    with pytest.raises(AttributeError):
        native.context().thread = 2


def test_calls_that_do_not_fit_the_description_never_reach_c():
    native = native_of("toy-csidh-64")
    a = FpCodec(native).empty()
    with pytest.raises(TypeError, match="3 arguments"):
        native.fp_mul(a, a)
    with pytest.raises(ctypes.ArgumentError, match="argument 1"):
        native.steps_for(native.context(), 3, 1)
    with pytest.raises(ctypes.ArgumentError, match="argument 2"):
        native.steps_for(native.steps(), a, 1)


def test_words_and_strings_keep_their_width():
    native = native_of("toy-dctidh-130")
    codec = FpCodec(native)
    a = codec.empty()
    native.fp_set_word(a, 2**64 - 1)
    assert codec.unpack(a) == 2**64 - 1
    assert native.message(0) == b"done"
