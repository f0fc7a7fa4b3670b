/* Runs a function one instruction at a time on x86-64 Linux, and records the registers before each. */
#define _GNU_SOURCE
#include <cpuid.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>
#include <x86intrin.h>

#define TRAP_FLAG 0x100
/* In a signal's XSAVE area: the set of parts that are present, and the part with the mask registers. */
#define PARTS_PRESENT_AT 512
#define MASK_PART 5

typedef struct {
    uint64_t general[REG_RIP + 1], masks[8];
} step;

static step *steps;
static size_t room, taken, masks_at;

static void record(int number, siginfo_t *information, void *context)
{
    (void)number, (void)information;
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    const unsigned char *saved = (const void *)machine->fpregs;
    if (taken++ >= room)
        return;
    step *now = memset(&steps[taken - 1], 0, sizeof *now);
    memcpy(now->general, machine->gregs, sizeof now->general);
    if (saved[PARTS_PRESENT_AT] >> MASK_PART & 1)
        memcpy(now->masks, saved + masks_at, sizeof now->masks);
}

/* Returns the number of steps, of which the first `count` are recorded. */
size_t run_in_steps(void (*function)(void), step *records, size_t count)
{
    unsigned size, offset, unused[2];
    __cpuid_count(0xd, MASK_PART, size, offset, unused[0], unused[1]);
    steps = records, room = count, taken = 0, masks_at = offset;
    struct sigaction action = {.sa_sigaction = record, .sa_flags = SA_SIGINFO}, previous;
    sigaction(SIGTRAP, &action, &previous);
    __writeeflags(__readeflags() | TRAP_FLAG);
    function();
    __writeeflags(__readeflags() & ~(uint64_t)TRAP_FLAG);
    sigaction(SIGTRAP, &previous, NULL);
    return taken;
}
