/* The public isogenies of smooth degree, over F_p^2. */
#include "fp2_instance.h"

#include "smooth_chain.h"

int PREFIXED(chain_bytes)(uint64_t *bytes, const context *ctx, size_t count, const prime_power *order,
    size_t factors)
{
    uint64_t needed;
    int status = smooth_chain_bytes(&needed, ctx, order, factors, count);
    if (!status)
        *bytes = scratch_with_slack(needed);
    return status;
}

int PREFIXED(chain)(const context *ctx, curve *codomain, point *points, size_t count, const curve *e,
    const point *generator, const prime_power *order, size_t factors)
{
    return smooth_isogeny(ctx, codomain, points, count, e, generator, order, factors);
}
