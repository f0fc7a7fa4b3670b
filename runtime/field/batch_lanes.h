/* The batches of batch.h for F_p and F_p^2 on a back end with eight lanes. */
#ifndef VELUFORGE_FIELD_BATCH_LANES_H
#define VELUFORGE_FIELD_BATCH_LANES_H

#include "fp2.h"

#define BATCH_LANES 8
#define BATCH_POINTS (BATCH_LANES / 2 / FE_PARTS)
#define BATCH_DOTS (FE_PARTS == 1 ? BATCH_LANES : 1)

/* Every job in F_p is a dot product, and those that wait have one length and step. */
typedef struct {
    size_t count, squares, length;
    ptrdiff_t step;
    uint64_t *r[BATCH_LANES];
    const uint64_t *a[BATCH_LANES], *b[BATCH_LANES];
#if FE_PARTS == 2
    fp factors[BATCH_LANES / 2][3];
#endif
} batch;

#define EMPTY_BATCH(name) \
    batch name;           \
    name.count = name.squares = 0

static inline void batch_run(batch *jobs)
{
    if (!jobs->count)
        return;
    COUNT(sqr, jobs->squares);
    if (jobs->length > 1) {
        COUNT(acc_mul, jobs->count * jobs->length);
        COUNT(acc_reduce, jobs->count);
        kernel_dot_each(jobs->r, jobs->a, jobs->b, jobs->length, jobs->step, jobs->count);
    } else if (jobs->squares == jobs->count) {
        kernel_sqr_each(jobs->r, jobs->a, jobs->count);
    } else {
        COUNT(mul, jobs->count - jobs->squares);
        kernel_mul_each(jobs->r, jobs->a, jobs->b, jobs->count);
    }
    jobs->count = jobs->squares = 0;
}

static inline void batch_add_job(batch *jobs, fp *r, const fp *a, const fp *b, size_t length, ptrdiff_t step)
{
    REQUIRE_REDUCED(a, b);
    if (jobs->count && (jobs->length != length || jobs->step != step))
        batch_run(jobs);
    jobs->length = length;
    jobs->step = step;
    jobs->squares += length == 1 && a == b;
    jobs->r[jobs->count] = r->limbs;
    jobs->a[jobs->count] = a->limbs;
    jobs->b[jobs->count] = b->limbs;
    if (++jobs->count == BATCH_LANES)
        batch_run(jobs);
}

#if FE_PARTS == 1
static inline void batch_mul(batch *jobs, fe *r, const fe *a, const fe *b)
{
    batch_add_job(jobs, r, a, b, 1, 1);
}

static inline void batch_dot(batch *jobs, fe *r, const fe *a, const fe *b, size_t count, ptrdiff_t b_step)
{
    batch_add_job(jobs, r, a, b, count, count > 1 ? b_step : 1);
}
#else
/* Each part of the product takes a lane: (re, im) of a times (im, re) of b, and times (re, i^2*im). */
OUT_OF_LINE void batch_mul(batch *jobs, fe *r, const fe *a, const fe *b)
{
    static const fp zero;
    fp *factors = jobs->factors[jobs->count / 2];
    factors[0] = b->im;
    factors[1] = b->re;
    fp_add_nonresidue_times(&factors[2], &zero, &b->im);
    batch_add_job(jobs, &r->im, &a->re, factors, 2, 1);
    batch_add_job(jobs, &r->re, &a->re, factors + 1, 2, 1);
}

/* Longer sums gain more from Karatsuba's lazy accumulator than from lanes. */
static inline void batch_dot(batch *jobs, fe *r, const fe *a, const fe *b, size_t count, ptrdiff_t b_step)
{
    if (count == 1) {
        batch_mul(jobs, r, a, b);
    } else {
        batch_run(jobs);
        fe_dot(r, a, b, count, b_step);
    }
}
#endif

static inline void batch_sqr(batch *jobs, fe *r, const fe *a)
{
    batch_mul(jobs, r, a, a);
}

#endif
