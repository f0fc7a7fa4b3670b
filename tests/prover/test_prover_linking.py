"""No proof rests on a byte or an address that depends on how the assembly was linked."""

import pytest

from support import aarch64, linking, programs
from support.linking import sized, table
from support.routines import PREFIX
from veluforge.backends.aarch64.listing import field_assembly as aarch64_assembly
from veluforge.backends.ifma.listing import ifma_assembly
from veluforge.backends.x86.listing import field_assembly
from veluforge.errors import InputError
from veluforge.prover import prove_library

P = 2**127 - 1
# How to write and link each kind of assembly, and the routine that the tests edit.
KINDS = {
    "x86": (field_assembly, linking.link, "kernel_add"),
    "vector": (ifma_assembly, linking.link, "lanes_mul"),
    "aarch64": (aarch64_assembly, aarch64.link, "kernel_add"),
}
OTHER_OBJECT = f"""
.globl foreign_table, foreign_routine, {PREFIX}_part_foreign
.hidden foreign_table, foreign_routine, {PREFIX}_part_foreign
.text; .p2align 2; .type foreign_routine, @function
foreign_routine: ret; .size foreign_routine, .-foreign_routine
.section .rodata; .p2align 3; .type foreign_table, @object; foreign_table: .zero 64; .size foreign_table, 64
{table(".zero 64", "part_foreign")}
.section .note.GNU-stack, "", @progbits
"""
UNSIZED = ".pushsection .rodata; 8: .zero 64; .popsection\n"
OWN = table("8: .zero 64")
NO_CONSTANT, NO_ROUTINE = (
    "outside the assembly's own sized constants",
    "leaves the assembly's own sized routines",
)
NOT_LOCAL, NOT_FIXED = "not local to the assembly's own object", "own sized symbols in every link"


def build(folder, kind, inserted="", *, archive, linker=None):
    generate, link, routine = KINDS[kind]
    label = f"{PREFIX}_{routine}:\n"
    folder.mkdir(exist_ok=True)
    (folder / "other.S").write_text(OTHER_OBJECT)
    linker = linker or ("lld" if kind == "aarch64" else "bfd")
    assembly = generate(PREFIX, P).replace(label, f"{label}{inserted}\n")
    library = link(folder, assembly, ["other.S", f"-fuse-ld={linker}"])
    if archive:
        target = ["--target=aarch64-linux-gnu"] * (kind == "aarch64")
        programs.run([programs.require_compiler("clang"), *target, "-c", "kernels.S", "other.S"], folder)
        programs.run(["ar", "rc", "kernels.a", "other.o", "kernels.o"], folder)
    return library


def verdict(library, kind):
    (found,) = (v for v in prove_library(library, PREFIX, P) if v.routine == f"{PREFIX}_{KINDS[kind][2]}")
    return found


def page(symbol, low=None):
    return f"adrp x9, {symbol}; add x9, x9, :lo12:{low or symbol}\n"


@pytest.mark.parametrize("archive", [False, True], ids=["alone", "with its archive"])
@pytest.mark.parametrize(
    ("kind", "inserted", "complaint"),
    [
        ("x86", "mov r9, [rip+__ehdr_start+24]; test r9, r9; jz 9f; ud2; 9:", NO_CONSTANT),
        ("x86", "mov r9, [rip+foreign_table]", NO_CONSTANT),
        ("x86", f"{UNSIZED}mov r9, [rip+8b+8]", NO_CONSTANT),
        ("x86", "8: mov r9, [rip+8b]", NO_CONSTANT),
        ("x86", "lea r9, [rip+.Lp]; mov r9, [r9-8]", "reads outside"),
        ("x86", f"{OWN}{UNSIZED}mov r9, [rip+8b-4]", "reads outside"),
        ("x86", f"{OWN}lea r9, [rip+8b]; lea r10, [rip+.Lp]; sub r9, r10", "computes with an address"),
        ("x86", "call foreign_routine", NO_ROUTINE),
        ("x86", "jmp 8f; .subsection 1; 8: jmp 9f; .subsection 0; 9:", NO_ROUTINE),
        ("vector", "vmovdqu64 zmm0, [rip+foreign_table]", NO_CONSTANT),
        ("vector", "vpbroadcastq zmm0, qword ptr [rip+__ehdr_start+24]", NO_CONSTANT),
        ("vector", f"{OWN}{UNSIZED}vmovdqu64 zmm0, [rip+8b-8]", "reads outside"),
        ("vector", "call foreign_routine", NO_ROUTINE),
        ("aarch64", f"{page('__ehdr_start')}ldr x9, [x9, 24]", NO_CONSTANT),
        ("aarch64", f"{page('foreign_table')}ldr x9, [x9]", NO_CONSTANT),
        ("aarch64", f"{page('.Lp')}ldp x9, x10, [x9, -16]", "reads outside"),
        ("aarch64", "adrp x9, .Lp; ldr x9, [x9]", "adrp is not followed by the add"),
        ("aarch64", "mov x9, x30; bl foreign_routine; mov x30, x9", NO_ROUTINE),
    ],
)
def test_bytes_that_are_not_the_assemblys_fail(tmp_path, kind, inserted, complaint, archive):
    found = verdict(build(tmp_path, kind, inserted, archive=archive), kind)
    # An archive may show the fault sooner, in a relocation.
    reasons = [complaint, NOT_LOCAL, NOT_FIXED] if archive else [complaint]
    assert not found.proved and any(reason in found.detail for reason in reasons)


@pytest.mark.parametrize(
    ("kind", "inserted", "complaint"),
    [
        ("x86", f"mov r9, [rip+{PREFIX}_part_foreign]", NOT_LOCAL),
        ("x86", ".byte 0x49, 0xc7, 0xc1; .long .Lp - .", "a number that the linker chooses"),  # mov r9, N
        (
            "x86",
            ".byte 0x4c, 0x8d, 0x8e; .long .Lp - .",
            "a number that the linker chooses",
        ),  # lea r9, [rsi+N]
        ("x86", f"{table('8: .long foreign_table - ., 0')}mov r9, [rip+8b]", "the linker chooses bytes"),
        ("x86", f"{table('8: .quad foreign_table - .')}mov r9, [rip+8b]", "the linker chooses bytes"),
        ("x86", "mov r9, [rip+.Lp@GOTPCREL]", "the linker chooses bytes"),
        (
            "x86",
            table("8: .quad 7", section='.rodata.cst8, "aM", @progbits, 8')
            + "lea r9, [rip+8b]; mov r9, [r9]",
            "plain",
        ),
        (
            "x86",
            f".weak {PREFIX}_part_weak; .subsection 1; {sized('part_weak', 'ret')}.subsection 0",
            "may replace",
        ),
        ("vector", f"vmovdqu64 zmm0, [rip+{PREFIX}_part_foreign]", NOT_LOCAL),
        ("aarch64", page(f"{PREFIX}_part_foreign"), NOT_LOCAL),
        ("aarch64", "mov x9, 0; add x9, x9, :lo12:.Lp", "a number that the linker chooses"),
        ("aarch64", page(".Lp", ".Lp+8"), NOT_FIXED),
    ],
)
def test_what_only_the_archive_shows_fails(tmp_path, kind, inserted, complaint):
    library = build(tmp_path, kind, inserted, archive=True)
    found = verdict(library, kind)
    assert not found.proved and complaint in found.detail
    library.with_suffix(".a").unlink()
    assert verdict(library, kind).proved


def test_a_distance_that_is_right_in_one_link_only_fails(tmp_path):
    library = build(tmp_path, "x86", "mov r9, [rip+0x1000]", archive=False)
    listing = [line.split() for line in programs.run(["nm", library]).stdout.splitlines()]
    address = {words[2]: int(words[0], 16) for words in listing if len(words) == 3}
    distance = address[f"{PREFIX}_kernel_constants"] - address[f"{PREFIX}_kernel_add"] - 7
    inserted = f"mov r9, [rip+{distance}]"
    assert verdict(build(tmp_path, "x86", inserted, archive=False), "x86").proved
    assert NOT_FIXED in verdict(build(tmp_path, "x86", inserted, archive=True), "x86").detail


@pytest.mark.parametrize("linker", ["bfd", "lld"])
@pytest.mark.parametrize("kind", KINDS)
def test_both_libraries_pass_from_any_linker(tmp_path, kind, linker):
    programs.require_compiler(
        "aarch64-linux-gnu-ld" if (kind, linker) == ("aarch64", "bfd") else f"ld.{linker}"
    )
    assert verdict(build(tmp_path, kind, archive=True, linker=linker), kind).proved


@pytest.mark.parametrize(("spoilt", "start"), [("kernels.a", "in kernels.a: at"), ("kernels.so", "at")])
def test_libraries_that_differ_must_both_be_right(tmp_path, spoilt, start):
    library = build(tmp_path / "right", "x86", archive=True)
    build(tmp_path / "wrong", "x86", "ud2", archive=True)
    (tmp_path / "wrong" / spoilt).replace(tmp_path / "right" / spoilt)
    assert verdict(library, "x86").detail == f"{start} {PREFIX}_kernel_add+0x0 `ud2`: unknown instruction"


def test_an_archive_that_cannot_be_read_is_refused(tmp_path):
    library = build(tmp_path, "x86", archive=True)
    archive = library.with_suffix(".a")
    for damaged, complaint in (archive.read_bytes()[:-200], "not a readable static"), (b"", "not an archive"):
        archive.write_bytes(damaged)
        with pytest.raises(InputError, match=complaint):
            prove_library(library, PREFIX, P)
