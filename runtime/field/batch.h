/* Independent products, gathered so that a back end with vector lanes can do several at once.
 *
 * A job may run as soon as it is added, or as late as batch_run. So until then its inputs must stay as they are,
 * and no later job may read its output. A job may overwrite its own inputs, and those of earlier jobs.
 */
#ifndef VELUFORGE_FIELD_BATCH_H
#define VELUFORGE_FIELD_BATCH_H

#include "fe.h"

#if defined(VELUFORGE_LANES) && defined(FE_PARTS)
#include "batch_lanes.h"
#else

/* How many point additions fill the lanes, and how many dot products. */
#define BATCH_POINTS 1
#define BATCH_DOTS 1

typedef int batch;
#define EMPTY_BATCH(name) batch name = 0

static inline void batch_mul(batch *jobs, fe *r, const fe *a, const fe *b)
{
    (void)jobs;
    fe_mul(r, a, b);
}

static inline void batch_sqr(batch *jobs, fe *r, const fe *a)
{
    (void)jobs;
    fe_sqr(r, a);
}

/* As fe_dot. The dots of one batch should have one length. */
static inline void batch_dot(batch *jobs, fe *r, const fe *a, const fe *b, size_t count, ptrdiff_t b_step)
{
    (void)jobs;
    fe_dot(r, a, b, count, b_step);
}

static inline void batch_run(batch *jobs)
{
    (void)jobs;
}

#endif

/* Multiplies together the `count` values of each row, leaving the product first. The rows are `stride` apart. */
OUT_OF_LINE void multiply_rows(fe *values, size_t rows, size_t stride, size_t count)
{
    EMPTY_BATCH(jobs);
    for (; count > 1; count = (count + 1) / 2) {
        for (fe *row = values; row < values + rows * stride; row += stride)
            for (size_t n = 0; n < count / 2; n++)
                batch_mul(&jobs, &row[n], &row[n], &row[count - 1 - n]);
        batch_run(&jobs);
    }
}

#endif
