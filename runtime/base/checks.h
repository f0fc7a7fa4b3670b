/* What the two diagnostic builds add. VELUFORGE_CHECKED traps on a broken contract; VELUFORGE_COUNTED counts
 * field operations and times tasks, on one thread. Neither is constant time. */
#ifndef VELUFORGE_BASE_CHECKS_H
#define VELUFORGE_BASE_CHECKS_H

#ifdef VELUFORGE_CHECKED
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define REQUIRE(condition) ((void)0)
#endif

#ifdef VELUFORGE_COUNTED
#include "library.h"

#define LOGGED_TASKS 65536

typedef struct {
    uint64_t mul, sqr, add, acc_mul, acc_add, acc_reduce, inv, legendre;
    uint64_t phases, tasks;
    struct {
        uint64_t phase, nanoseconds;
    } task[LOGGED_TASKS];
} operation_log;

extern operation_log operations;
#define COUNT(operation, times) (operations.operation += (times))
#else
#define COUNT(operation, times) ((void)0)
#endif

#endif
