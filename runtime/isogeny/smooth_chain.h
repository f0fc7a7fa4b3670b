/* A cyclic isogeny of smooth degree, as a chain of links along an optimal strategy.
 *
 * The links ascend: fours, a two if one is left, then the odd primes. So the dearest push the fewest points.
 * Not constant time: it branches on whether the curve is singular, and on the order of each link's kernel.
 */
#ifndef VELUFORGE_ISOGENY_SMOOTH_CHAIN_H
#define VELUFORGE_ISOGENY_SMOOTH_CHAIN_H

#include "even_degree.h"
#include "handle.h"
#include "strategy.h"

typedef PREFIXED(prime_power) prime_power;

typedef struct {
    const context *ctx;
    size_t length;
    uint32_t *degrees;
    strategy route;
    point *points;  /* the caller's, and then the saved ones */
    uint32_t *ends; /* for each saved point, the last link whose kernel comes from it */
    scratch link_memory;
} smooth_chain;

static inline size_t link_count(const prime_power *factor)
{
    return factor->prime == 2 ? (factor->exponent + 1) / 2 : factor->exponent;
}

/* Checks the factors, and gives the chain its memory. */
static int smooth_chain_in(smooth_chain *c, scratch *memory, const context *ctx, const prime_power *order,
                           size_t factors, size_t count)
{
    uint64_t link_bytes = 0, exponents = 0;
    *c = (smooth_chain){.ctx = ctx};
    for (const prime_power *factor = order; factors--; factor++) {
        /* No point of a curve over F_p^2 has an order with more prime factors. */
        exponents += factor->exponent;
        if (exponents > 2 * FP_BITS || (factor > order && factor->prime <= factor[-1].prime))
            return ERROR_ARGUMENT;
        c->length += link_count(factor);
        if (factor->prime == 2 || !factor->exponent)
            continue;
        steps plan;
        int status = resolve_steps(&plan, ctx, factor->prime, NULL);
        if (status)
            return status;
        link_bytes = more_bytes(link_bytes, kernel_bytes(&plan, factor->prime, factor->prime));
    }
    if (count > MAX_SCRATCH_BYTES / sizeof(point))
        return ERROR_LIMIT;
    c->degrees = TAKE(memory, uint32_t, c->length);
    c->route = strategy_in(memory, c->length);
    c->points = TAKE(memory, point, count + c->length);
    c->ends = TAKE(memory, uint32_t, c->length);
    c->link_memory = scratch_split(memory, link_bytes);
    return OK;
}

static inline int smooth_chain_bytes(uint64_t *bytes, const context *ctx, const prime_power *order,
                                     size_t factors, size_t count)
{
    smooth_chain c;
    scratch memory = MEASURING;
    int status = smooth_chain_in(&c, &memory, ctx, order, factors, count);
    *bytes = memory.used;
    return status;
}

/* Costs are in field products, of which a doubling or an addition takes 6. */
static void smooth_chain_plan(smooth_chain *c, const prime_power *order, size_t factors)
{
    strategy_clear(&c->route);
    for (const prime_power *factor = order; factors--; factor++) {
        for (size_t n = 0; n < link_count(factor); n++) {
            uint32_t degree = factor->prime == 2 && 2 * n + 1 < factor->exponent ? 4 : factor->prime;
            c->degrees[c->route.count] = degree;
            if (degree % 2)
                strategy_append(&c->route, 12u * (31u - (unsigned)__builtin_clz(degree)),
                                plan_for(degree, 1)->push_cost);
            else
                strategy_append(&c->route, 3 * degree, 2 * degree);
        }
    }
    strategy_solve(&c->route);
}

static void multiply_by_links(point *p, const smooth_chain *c, size_t start, size_t end, const curve *e)
{
    for (size_t link = start; link < end; link++) {
        uint32_t degree = c->degrees[link];
        if (degree % 2)
            xmul_word_vartime(p, p, degree, e);
        for (; degree % 2 == 0; degree /= 2)
            xdbl(p, p, e);
    }
}

/* Pushes the first `count` points through a link. The generator's order divides the link's degree. */
static int take_link(const smooth_chain *c, size_t link, curve *e, size_t count, const point *generator)
{
    uint32_t degree = c->degrees[link];
    point of_prime_order = *generator;
    if (degree == 4)
        xdbl(&of_prime_order, generator, e);
    if (fe_is_zero(&of_prime_order.z))
        return ERROR_ORDER;
    if (degree % 2 == 0) {
        if (degree == 4)
            (link ? four_isogeny : first_four_isogeny)(e, c->points, count, generator);
        else if (link)
            two_isogeny(e, c->points, count, generator);
        else if (!first_two_isogeny(e, c->points, count, generator))
            return ERROR_NOT_SQUARE;
        return report_progress(c->ctx, link, c->length);
    }
    kernel k;
    steps plan;
    scratch memory = c->link_memory;
    int status = resolve_steps(&plan, c->ctx, degree, NULL);
    if (status)
        return status;
    kernel_in(&k, &memory, c->ctx, &plan, degree, degree);
    status = kernel_start(&k, e, generator, degree);
    if (!status)
        status = isogeny_apply(&k, e, c->points, count);
    wipe(&k, sizeof k);
    return status;
}

static int smooth_chain_walk(const smooth_chain *c, curve *e, size_t count, const point *generator)
{
    point *saved = c->points + count, current = *generator;
    multiply_by_links(&current, c, 0, c->length, e);
    if (!fe_is_zero(&current.z) || fe_is_zero(&current.x))
        return ERROR_ORDER;
    if (!c->length)
        return OK;

    size_t depth = 1;
    saved[0] = *generator;
    c->ends[0] = (uint32_t)c->length - 1;
    int status = OK;
    for (size_t link = 0; link < c->length && !status; link++) {
        while (c->ends[depth - 1] > link) {
            size_t last = c->ends[depth - 1], split = strategy_split(&c->route, link, last);
            saved[depth] = saved[depth - 1];
            multiply_by_links(&saved[depth], c, split + 1, last + 1, e);
            c->ends[depth++] = (uint32_t)split;
        }
        depth--;
        status = take_link(c, link, e, count + depth, &saved[depth]);
    }
    return status;
}

/* After an error, the codomain and the points are untouched. */
static int smooth_isogeny(const context *ctx, curve *codomain, point *points, size_t count, const curve *e,
                          const point *generator, const prime_power *order, size_t factors)
{
    uint64_t bytes;
    scratch memory;
    void *allocation;
    if (curve_is_singular(e))
        return ERROR_SINGULAR;
    int status = smooth_chain_bytes(&bytes, ctx, order, factors, count);
    if (status || (status = scratch_acquire(ctx, &memory, &allocation, bytes)))
        return status;

    smooth_chain c;
    curve reached = *e;
    smooth_chain_in(&c, &memory, ctx, order, factors, count);
    smooth_chain_plan(&c, order, factors);
    for (size_t n = 0; n < count; n++)
        c.points[n] = points[n];
    if (!(status = smooth_chain_walk(&c, &reached, count, generator))) {
        *codomain = reached;
        for (size_t n = 0; n < count; n++)
            points[n] = c.points[n];
    }
    wipe(&reached, sizeof reached);
    scratch_release(memory, allocation);
    return status;
}

#endif
