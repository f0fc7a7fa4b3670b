/* The work of one batch of the constant-time action, on values that mean nothing. The tuner times it. */
#ifndef VELUFORGE_CSIDH_REHEARSAL_H
#define VELUFORGE_CSIDH_REHEARSAL_H

#include "batch_plan.h"

#define MOST_REHEARSED_POINTS 4

/* With steps, an isogeny that pushes `count` points; without, their multiplication by the hidden degree. */
static int rehearse_batch(uint32_t first, uint32_t width, const steps *plan, uint32_t count)
{
    if (first + 1 <= FIRST_ODD_BATCH || !width || (uint64_t)first + width > DEGREE_COUNT || !count ||
        count > (plan ? MOST_REHEARSED_POINTS : MOST_SIDES))
        return ERROR_ARGUMENT;
    const key_batch batch = {.first = first, .width = width};
    uint32_t least = candidate(&batch, 0), greatest = candidate(&batch, width - 1);
    if (plan && (uint64_t)plan->i * plan->j > (least - 1) / 4)
        return ERROR_STEPS;
    uint64_t bytes = scratch_rounded((MOST_REHEARSED_POINTS + 1) * sizeof(point)) + scratch_rounded(sizeof(curve)) +
                     scratch_rounded(sizeof(kernel)) + scratch_rounded(width * sizeof(uint64_t));
    scratch memory;
    void *allocation;
    int status = scratch_acquire(NULL, &memory, &allocation, bytes + (plan ? kernel_bytes(plan, least, greatest) : 0));
    if (status)
        return status;
    scratch rest = memory;
    point *points = TAKE(&rest, point, MOST_REHEARSED_POINTS + 1);
    curve *e = TAKE(&rest, curve, 1);
    kernel *k = TAKE(&rest, kernel, 1);
    uint64_t *chosen = TAKE(&rest, uint64_t, width);
    fe_set_one(&e->a24);
    fe_add(&e->c24, &e->a24, &e->a24);
    for (size_t n = 0; n <= count; n++)
        points[n] = (point){e->c24, e->a24};
    for (size_t n = 0; n < width; n++)
        chosen[n] = word_mask(n + 1 == width);
    if (plan) {
        secret_degree degree;
        for (size_t lane = 0; lane < FE_LANES; lane++)
            degree.of_lane[lane] = greatest;
        kernel_in(k, &rest, NULL, plan, least, greatest);
        kernel_start_secret(k, e, &points[count], &degree);
        isogeny_apply(k, e, points, count);
    } else {
        multiply_by_hidden(points, count, &(hidden_degree){&ACTION_DEGREES[first], chosen, width}, e);
    }
    scratch_release(memory, allocation);
    return OK;
}

#endif
