"""Each kind of fault that the prover must notice, in small routines written for the purpose."""

import pytest

from support.linking import failures, link, sized, table
from support.routines import PREFIX

P = 2**61 - 1
# r = a + b mod P. The tests put their instructions first, where rcx and r8 to r11 are free.
ADD = """
    mov rax, [rsi]; add rax, [rdx]
    mov rcx, rax; sub rcx, [rip+modulus]
    cmovnc rax, rcx
    mov [rdi], rax; ret
"""
CONSTANTS = table(f"modulus: .quad {P}")
# t = a*b, through a subroutine whose name announces its contract.
ACC_MUL = f"mov QWORD PTR [rdi+16], 0; call {PREFIX}_part_mul_1; ret"
PART = "mov rdx, [rdx]; mulx rcx, rax, [rsi]; mov [rdi], rax; mov [rdi+8], rcx; ret"


def judge(folder, routines, data=CONSTANTS, flags=(), p=P):
    lines = [".intel_syntax noprefix", ".text"]
    for name, body in routines.items():
        lines.append(sized(name, body))
    text = "\n".join([*lines, data, '.section .note.GNU-stack, "", @progbits\n'])
    return failures(link(folder, text, flags), p)


@pytest.mark.parametrize(
    "prelude",
    [
        "",
        "endbr64; push rbx; mov rbx, [rsi]; pop rbx",
        "mov [rsp-128], rdi; mov rdi, [rsp-128]",
        "mov ecx, 3; 1: dec ecx; jne 1b",
        "call 1f; jmp 2f; 1: ret; 2:",
    ],
)
def test_right_code_passes(tmp_path, prelude):
    found = judge(tmp_path, {"kernel_add": prelude + ADD})
    assert "add" not in found
    assert found["mul"] == "missing from the library"


@pytest.mark.parametrize(
    ("prelude", "complaint"),
    [
        ("mov rcx, [rsi]; add rcx, [rdx]; jc 1f; 1:", "branches on CF"),
        ("mov rcx, [rsi]; test rcx, rcx; jz 1f; 1:", "branches on ZF"),
        ("cmp rsi, rdx; je 1f; 1:", "computes with an address"),
        ("mov rcx, [rsi]; jmp rcx", "indirect jumps"),
        ("mov rcx, [rsi]; and rcx, 0; mov rcx, [rdx+rcx]", "an address depends on the data"),
        ("mov rcx, [rsi]; cmp rcx, [rdx]; cmovc rsi, rdx", "an address depends on the data"),
        ("mov rcx, [rsi+8]", "reads outside argument a"),
        ("mov rcx, [rdx-8]", "reads outside argument b"),
        ("mov rcx, [rsi+4]", "across two words"),
        ("mov [rdi+8], rcx", "writes outside argument r"),
        ("mov rcx, [rsi]; mov [rsi], rcx", "writes to argument a"),
        ("mov [rip+modulus], rcx", "part_table, which is read-only"),
        ("mov rcx, [r8]", "not a known distance"),
        ("mov ecx, 4096; mov rcx, [rcx]", "a plain number as an address"),
        ("mov rcx, [rdi]", "argument r that has not been written"),
        ("mov rcx, [rsp-8]", "stack frame that has not been written"),
        ("mov [rsp], rcx", "writes outside the stack frame"),
        ("mov [rsp-136], rcx", "writes outside the stack frame"),
        ("sub rsp, 256; mov [rsp], rsi; add rsp, 256; sub rsp, 256; pop rsi", "has not been written"),
        ("add rsp, 8; sub rsp, 8", "leaves the routine's frame"),
        ("push rcx", "no return address"),
        ("call 1f; 1: pop rcx", "does not return from the latest call"),
        ("call 1f; jmp 3f; 1: call 2f; 2: pop rcx; ret; 3:", "does not return from the latest call"),
        ("xor ebx, ebx", "does not preserve rbx"),
        ("push r12; push r15; pop r12; pop r15", "does not preserve r12"),
        ("add rcx, 1", "computes with the caller's rcx"),
        ("mov ecx, 0; adc rcx, 0", "reads CF, which is undefined"),
        ("xor ecx, ecx; imul rcx, rcx; adox rcx, rcx", "reads OF, which is undefined"),
        ("rdtsc", "unknown instruction"),
        ("mov rcx, [rsi]; popcnt rcx, rcx", "unknown instruction"),
        ("mov ecx, [rsi]", "unknown instruction"),
        ("mov rcx, fs:[rsi]", "unknown instruction"),
        (".byte 0x67; mov rcx, [rsi]", "unknown instruction"),
        (".byte 0xf3; mov rcx, [rsi]", "unknown instruction"),
        ("mov rcx, [rsi]; mov ecx, ecx", "32 bits"),
        (".byte 0x06", "no instruction"),
        ("jmp modulus", "leaves the assembly's own sized routines"),
        ("1: jmp 1b", "does not return"),
        ("ret", "leaves a word of r without a result"),
        ("mov QWORD PTR [rdi], 0", "where b overlaps r: cannot show"),
    ],
)
def test_faults_are_named(tmp_path, prelude, complaint):
    assert complaint in judge(tmp_path, {"kernel_add": prelude + ADD})["add"]


def test_a_result_equal_to_p_is_out_of_range(tmp_path):
    late = ADD.replace("cmovnc", "cmp rax, [rip+modulus+8]; cmovnc")
    data = table(f"modulus: .quad {P}, {P + 1}")
    assert judge(tmp_path, {"kernel_add": late}, data)["add"] == "cannot show that r < p"


def test_the_carry_out_of_a_full_limb_matters(tmp_path):
    p = 2**63 + 29
    assert (
        "cannot show" in judge(tmp_path, {"kernel_add": ADD}, CONSTANTS.replace(str(P), str(p)), p=p)["add"]
    )


@pytest.mark.parametrize("section", [".data", '.data.rel.ro, "aw"'])
def test_constants_must_be_read_only(tmp_path, section):
    data = CONSTANTS.replace(".rodata", section)
    assert "not a read-only constant" in judge(tmp_path, {"kernel_add": ADD}, data)["add"]


def test_constants_must_not_be_relocated(tmp_path):
    data = table("modulus: .quad modulus")
    assert "relocate" in judge(tmp_path, {"kernel_add": ADD}, data, ["-Wl,-z,notext"])["add"]


def test_a_kernel_without_a_goal_fails(tmp_path):
    assert "no goal" in judge(tmp_path, {"kernel_add": ADD, "kernel_halve": "ret"})["halve"]


def test_a_kernel_chosen_at_load_time_fails(tmp_path):
    indirect = f".type {PREFIX}_kernel_add, @gnu_indirect_function\n"
    assert "chosen when" in judge(tmp_path, {"kernel_add": indirect + ADD})["add"]


def test_a_right_subroutine_passes(tmp_path):
    assert "acc_mul" not in judge(tmp_path, {"kernel_acc_mul": ACC_MUL, "part_mul_1": PART})


@pytest.mark.parametrize(
    ("caller", "part", "complaint"),
    [
        (ACC_MUL, PART.replace("rcx, rax", "rax, rcx"), "part_mul_1 fails: cannot show that r = a*b"),
        (ACC_MUL, f"xor ebp, ebp; {PART}", "part_mul_1 fails: does not preserve rbp"),
        (ACC_MUL, f"call {PREFIX}_part_mul_1; ret", "calls itself"),
        (f"add rdi, 16; call {PREFIX}_part_mul_1; ret", PART, "writes outside argument t"),
        (f"lea rdi, [rsp-32]; call {PREFIX}_part_mul_1; ret", PART, "that routine's own frame"),
        (f"call {PREFIX}_part_mul_1; mov QWORD PTR [rdi+16], 0; ret", PART, "not a known distance"),
        (f"mov [rsp-16], rdi; call {PREFIX}_part_mul_1; mov rdi, [rsp-16]; ret", PART, "not been written"),
        (
            f"mov rax, [rsi]; mov [rdi+8], rax; lea rsi, [rdi+8]; {ACC_MUL}",
            f"mov QWORD PTR [rdi+8], 0; {PART}",
            "part_mul_1 fails: where a overlaps r",
        ),
    ],
)
def test_a_subroutines_name_is_not_trusted(tmp_path, caller, part, complaint):
    assert complaint in judge(tmp_path, {"kernel_acc_mul": caller, "part_mul_1": part})["acc_mul"]
