/* The public side of an isogeny whose degree is hidden among those of a batch. */
#ifndef VELUFORGE_CSIDH_BATCH_PLAN_H
#define VELUFORGE_CSIDH_BATCH_PLAN_H

#include "../isogeny/velu.h"
#include "hidden_chain.h"
#if FE_LANES == 1
#include "../isogeny/plans.h"
#endif

static inline uint32_t candidate(const key_batch *batch, size_t n)
{
    return torsion_of(&ACTION_DEGREES[batch->first + n])->prime;
}

static inline steps batch_plan(const key_batch *batch, const context *ctx)
{
#if FE_LANES == 1
    steps usual = steps_for(candidate(batch, 0), thread_count(ctx));
    if (batch->width == 1 || usual.threads > 1)
        return usual;
#endif
    (void)ctx;
    return batch->steps;
}

static inline uint64_t batch_kernel_bytes(const key_batch *batch, const context *ctx)
{
    steps plan = batch_plan(batch, ctx);
    return kernel_bytes(&plan, candidate(batch, 0), candidate(batch, batch->width - 1));
}

static inline void batch_kernel_in(kernel *k, scratch memory, const key_batch *batch, const context *ctx)
{
    steps plan = batch_plan(batch, ctx);
    kernel_in(k, &memory, NULL, &plan, candidate(batch, 0), candidate(batch, batch->width - 1));
}

#endif
