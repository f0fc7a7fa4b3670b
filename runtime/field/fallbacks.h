/* The optional field routines that the back end does not offer, from the mandatory ones. kernels.h defines a macro
 * for each routine that it does offer. */
#ifndef VELUFORGE_FIELD_FALLBACKS_H
#define VELUFORGE_FIELD_FALLBACKS_H

#include <string.h>

#include "kernels.h"

#include "word.h"

#ifndef kernel_addsub
/* sum = a + b mod p, difference = a - b mod p. They are different objects, and either may be a or b. */
OUT_OF_LINE void kernel_addsub(uint64_t *sum, uint64_t *difference, const uint64_t *a, const uint64_t *b)
{
    uint64_t waiting[FP_LIMBS];
    kernel_add(waiting, a, b);
    kernel_sub(difference, a, b);
    memcpy(sum, waiting, sizeof waiting);
}
#endif

#endif
