/* Stops at each instruction of some routines, and unwinds from there to their caller.
 * Prints how many instructions it reached, and from how many the caller's state was not recovered. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

typedef void routine(void);
/* The assembly lies between two page boundaries, and its list of routines ends with a null pointer. */
extern char text_start[], text_end[], after_call[];
extern routine *const routines[];
/* Sets each callee-saved register to MARK plus its DWARF number, and calls through the pointer. */
void call_marked(void *, void *, void *, void *, routine *);
uintptr_t callers_stack;

#define MARK 0x5a00
static unsigned reached, lost;
static char *before;

static void call_all(void)
{
    static uint64_t arguments[4][1 << 13];
    for (routine *const *each = routines; *each; each++)
        call_marked(arguments[0], arguments[1], arguments[2], arguments[3], *each);
}

#ifdef __x86_64__
static const int PRESERVED[] = {3, 6, 12, 13, 14, 15};
__asm__(".pushsection .text; .globl call_marked, after_call; call_marked:\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr\n"
        "mov $0x5a03, %ebx; mov $0x5a06, %ebp\n"
        ".irp n, 12, 13, 14, 15; mov $0x5a00+\\n, %r\\n; .endr\n"
        "pushfq; mov %rsp, callers_stack(%rip)\n"
        "pushfq; orq $0x100, (%rsp); popfq\n" /* the trap flag */
        "call *%r8; after_call: popfq\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr\n"
        "ret; .popsection");

static void prepare(size_t size) { before = calloc(size, 1); }

static int is_new(const mcontext_t *machine)
{
    uintptr_t offset = (uintptr_t)machine->gregs[REG_RIP] - (uintptr_t)text_start;
    if (offset >= (uintptr_t)(text_end - text_start) || before[offset])
        return 0;
    return before[offset] = 1;
}
#else
static const int PRESERVED[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#define EACH ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30;"
__asm__(".pushsection .text; .globl call_marked, after_call; call_marked: sub sp, sp, 96\n"
        EACH "str x\\n, [sp, 8*(\\n-19)]; mov x\\n, 0x5a00+\\n; .endr\n"
        "mov x9, sp; adrp x10, callers_stack; str x9, [x10, :lo12:callers_stack]\n"
        "blr x4; after_call:\n"
        EACH "ldr x\\n, [sp, 8*(\\n-19)]; .endr\n"
        "add sp, sp, 96; ret; .popsection");

/* A program cannot step itself here, so each instruction is a breakpoint until it is reached. */
static void prepare(size_t size)
{
#ifdef __ARM_FEATURE_BTI_DEFAULT
    /* A routine without a landing pad now faults, on a processor that has the feature. */
    mprotect(text_start, size, PROT_READ | PROT_EXEC | PROT_BTI);
    call_all();
#endif
    before = memcpy(malloc(size), text_start, size);
    if (mprotect(text_start, size, PROT_READ | PROT_WRITE | PROT_EXEC))
        abort();
    for (size_t offset = 0; offset < size; offset += 4)
        memcpy(text_start + offset, &(uint32_t){0xd4200000}, 4);
    __builtin___clear_cache(text_start, text_end);
}

static int is_new(const mcontext_t *machine)
{
    char *at = (char *)machine->pc;
    memcpy(at, before + (at - text_start), 4);
    __builtin___clear_cache(at, at + 4);
    return 1;
}
#endif

static _Unwind_Reason_Code inspect(struct _Unwind_Context *frame, void *recovered)
{
    if (_Unwind_GetIP(frame) != (uintptr_t)after_call)
        return _URC_NO_REASON;
    int same = _Unwind_GetCFA(frame) == callers_stack;
    for (size_t i = 0; i < sizeof PRESERVED / sizeof *PRESERVED; i++)
        same &= _Unwind_GetGR(frame, PRESERVED[i]) == (uintptr_t)(MARK + PRESERVED[i]);
    *(int *)recovered = same;
    return _URC_END_OF_STACK;
}

static void stopped(int number, siginfo_t *information, void *context)
{
    (void)number, (void)information;
    if (!is_new(&((ucontext_t *)context)->uc_mcontext))
        return;
    int recovered = 0;
    _Unwind_Backtrace(inspect, &recovered);
    reached++, lost += !recovered;
}

int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = stopped, .sa_flags = SA_SIGINFO}, NULL);
    prepare((size_t)(text_end - text_start));
    call_all();
    printf("%u %u\n", reached, lost);
    return 0;
}
