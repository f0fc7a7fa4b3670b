/* The multiples of the kernel's generator that I, J and K name. */
#ifndef VELUFORGE_ISOGENY_MULTIPLES_H
#define VELUFORGE_ISOGENY_MULTIPLES_H

#include "kernel.h"

/* Multiples a step apart. QUEUE_POINTS of them are found at once, each from the one that many steps before. */
typedef struct {
    ypoint *members;
    point recent[2 * QUEUE_POINTS]; /* member n is at n mod 2*QUEUE_POINTS */
    ypoint stride;
    const curve *e;
} progression;

static inline point *recent_member(progression *run, size_t n)
{
    return &run->recent[n % (2 * QUEUE_POINTS)];
}

/* Members `start` up to `end`, at most `width` of them, where the stride is `width` steps. If member 0 is `offset`
 * half-steps from infinity, a difference before it is the mirror image of a member; infinity calls for a doubling. */
static void progression_extend(progression *run, size_t start, size_t end, size_t width, size_t offset)
{
    point_operation operation[QUEUE_POINTS] = {{0}};
    for (size_t n = start; n < end; n++) {
        size_t difference = offset && n < 2 * width ? 2 * width - n - offset : n - 2 * width;
        const ypoint *stride = offset == 2 && n + 1 == 2 * width ? NULL : &run->stride;
        operation[n - start] = (point_operation){recent_member(run, n), &run->members[n - width], stride,
                                                 recent_member(run, difference)};
    }
    run_point_operations(operation, end - start, run->e);
    for (size_t n = start; n < end; n++)
        ypoint_of(&run->members[n], recent_member(run, n));
}

static inline void double_stride(progression *run)
{
    point doubled;
    ydbl(&doubled, &run->stride, run->e);
    ypoint_of(&run->stride, &doubled);
}

/* `count` multiples from `first`, which is half of the step, or the step itself if `step` is null. */
static void progression_from_origin(ypoint *out, size_t count, const multiple *first, const ypoint *step,
                                    const curve *e)
{
    if (!count)
        return;
    progression run;
    run.members = out;
    run.e = e;
    run.recent[0] = first->x_form;
    out[0] = first->y_form;
    for (size_t n = 1; n < count;) {
        size_t width = smaller(n, QUEUE_POINTS);
        if (n == width && !step)
            run.stride = out[n - 1];
        else if (n == 1)
            run.stride = *step;
        else if (n == width)
            double_stride(&run);
        progression_extend(&run, n, smaller(n + width, count), width, step ? 1 : 2);
        n += width;
    }
}

/* `count` multiples from `first`, whose predecessor is `before`. */
static void progression_from(ypoint *out, size_t count, const multiple *first, const point *before,
                             const ypoint *step, const curve *e)
{
    progression run = {.members = out, .stride = *step, .e = e};
    run.recent[0] = first->x_form;
    run.recent[2 * QUEUE_POINTS - 1] = *before;
    out[0] = first->y_form;
    size_t n = 1;
    for (; n < smaller(count, 2 * QUEUE_POINTS); n++)
        progression_extend(&run, n, n + 1, 1, 0);
    for (size_t width = 1; width < QUEUE_POINTS && n < count; width *= 2)
        double_stride(&run);
    for (; n < count; n += QUEUE_POINTS)
        progression_extend(&run, n, smaller(n + QUEUE_POINTS, count), QUEUE_POINTS, 0);
}

/* With T = Y^2 and U = W^2, (a - d)*U is alpha + d*beta and (a - d)*T is alpha + a*beta. */
static void find_baby_steps(const kernel *k, size_t start, size_t end)
{
    EMPTY_QUEUE(queue);
    for (size_t j = start; j < end; j++) {
        baby_step *out = &k->baby_steps[j];
        fe_add(&out->cross, &k->babies[j].y, &k->babies[j].w);
        queue_sqr(&queue, &out->cross, &out->cross);
        queue_sqr(&queue, &out->bottom, &k->babies[j].y);
        queue_sqr(&queue, &out->alpha, &k->babies[j].w);
    }
    queue_run(&queue);
    for (baby_step *out = k->baby_steps + start; out < k->baby_steps + end; out++) {
        fe_addsub(&out->top, &out->beta, &out->bottom, &out->alpha);
        fe_sub(&out->cross, &out->cross, &out->top);
        queue_mul(&queue, &out->bottom, &out->bottom, &k->domain.c24);
        queue_mul(&queue, &out->alpha, &out->alpha, &k->domain.c24);
        queue_mul(&queue, &out->top, &out->beta, &k->d);
    }
    queue_run(&queue);
    for (baby_step *out = k->baby_steps + start; out < k->baby_steps + end; out++) {
        fe_sub(&out->alpha, &out->alpha, &out->top);
        fe_sub(&out->top, &out->top, &out->alpha);
        fe_sub(&out->bottom, &out->bottom, &out->alpha);
        fe_sub(&out->bottom, &out->bottom, &out->alpha);
    }
}

/* All of I, J and K in one task, which lets each start from the others. */
static void all_multiples_task(const void *work, size_t index, scratch memory)
{
    (void)index, (void)memory;
    const kernel *k = work;
    size_t j = k->plan.j;
    multiple one, two, giant, stride;
    multiple_of(&one, &k->generator);
    if (!j) {
        progression_from_origin(k->rest, k->rest_count, &one, NULL, &k->domain);
        return;
    }
    multiple_dbl(&two, &one.y_form, &k->domain);
    progression_from_origin(k->rest, k->rest_count, &two, NULL, &k->domain);
    progression_from_origin(k->babies, j, &one, &two.y_form, &k->domain);
    find_baby_steps(k, 0, j);

    if (j == 1)
        giant = two;
    else if (j % 2)
        multiple_dbl(&giant, &k->babies[j / 2], &k->domain);
    else
        multiple_add(&giant, &k->babies[j / 2], &k->babies[j / 2 - 1], &two.x_form);
    if (k->plan.i > 1)
        multiple_dbl(&stride, &giant.y_form, &k->domain);
    progression_from_origin(k->giants, k->plan.i, &giant, &stride.y_form, &k->domain);
}

static void multiple_by_ladder(multiple *r, const kernel *k, uint64_t scalar)
{
    xmul_word_vartime(&r->x_form, &k->generator, scalar, &k->domain);
    ypoint_of(&r->y_form, &r->x_form);
}

/* Members `start` up to `end` of the multiples first, first + step, ..., where first is step or half of it. */
static void stretch(const kernel *k, ypoint *members, size_t start, size_t end, uint64_t first, uint64_t step)
{
    multiple stride, member, before;
    multiple_by_ladder(&stride, k, step);
    multiple_by_ladder(&member, k, first + start * step);
    if (start) {
        multiple_by_ladder(&before, k, first + (start - 1) * step);
        progression_from(members + start, end - start, &member, &before.x_form, &stride.y_form, &k->domain);
    } else {
        progression_from_origin(members, end, &member, first == step ? NULL : &stride.y_form, &k->domain);
    }
}

/* A slice of J, a stretch of I or a stretch of K. */
static void stretch_task(const void *work, size_t index, scratch memory)
{
    (void)memory;
    const kernel *k = work;
    size_t j = k->plan.j, slices = k->plan.slices;
    if (index < slices) {
        stretch(k, k->babies, slice_start(k, index), slice_start(k, index + 1), 1, 2);
        find_baby_steps(k, slice_start(k, index), slice_start(k, index + 1));
    } else if ((index -= slices) < slices) {
        stretch(k, k->giants, giant_stretch_start(k, index), giant_stretch_start(k, index + 1), 2 * j, 4 * j);
    } else {
        index -= slices;
        stretch(k, k->rest, stretch_start(k, index), stretch_start(k, index + 1), j ? 2 : 1, j ? 2 : 1);
    }
}

/* Starts the isogeny of a generator whose order is `degree`, on a kernel that has its memory. */
static int kernel_start_secret(kernel *k, const curve *e, const point *generator, const secret_degree *degree)
{
    k->degree = *degree;
    k->domain = *e;
    k->generator = *generator;
    k->prepared = 0;
    k->workers.status = OK;
    fe_sub(&k->d, &e->a24, &e->c24);
    if (k->tools.transform_from)
        roots_fill(&k->tools);
    if (k->plan.threads == 1 && k->rest_stretches <= 1)
        run_tasks(&k->workers, all_multiples_task, k, 1);
    else
        run_tasks(&k->workers, stretch_task, k, 2 * k->plan.slices + k->rest_stretches);
    return k->workers.status;
}

static inline int kernel_start(kernel *k, const curve *e, const point *generator, uint32_t degree)
{
    secret_degree same;
    for (size_t lane = 0; lane < FE_LANES; lane++)
        same.of_lane[lane] = degree;
    return kernel_start_secret(k, e, generator, &same);
}

#endif
