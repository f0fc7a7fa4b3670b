/* The multiples of the kernel's generator that I, J and K name. */
#ifndef VELUFORGE_ISOGENY_MULTIPLES_H
#define VELUFORGE_ISOGENY_MULTIPLES_H

#include "kernel.h"

/* `count` multiples a step apart, from `first`, whose predecessor is `before` up to sign. */
static void progression(ypoint *out, size_t count, const multiple *first, const point *before, const ypoint *step)
{
    point last[2] = {*before, first->x_form};
    if (count)
        out[0] = first->y_form;
    for (size_t n = 1; n < count; n++) {
        point *next = &last[(n + 1) % 2];
        yadd(next, &out[n - 1], step, next);
        ypoint_of(&out[n], next);
    }
}

/* The first `count` multiples of a point, where no addition can give the second. */
static void first_multiples(ypoint *out, size_t count, const multiple *step, const curve *e)
{
    if (count)
        out[0] = step->y_form;
    if (count > 1) {
        multiple second;
        multiple_dbl(&second, &step->y_form, e);
        progression(out + 1, count - 1, &second, &step->x_form, &step->y_form);
    }
}

static void find_baby_steps(const kernel *k, size_t start, size_t end)
{
    for (size_t j = start; j < end; j++) {
        const ypoint *p = &k->babies[j];
        baby_step *out = &k->baby_steps[j];
        fe t, u, d_beta;
        fe_sqr(&t, &p->y);
        fe_sqr(&u, &p->w);
        fe_add(&out->cross, &p->y, &p->w);
        fe_sqr(&out->cross, &out->cross);
        fe_addsub(&out->top, &out->beta, &t, &u);
        fe_sub(&out->cross, &out->cross, &out->top);
        /* (a - d)*U = alpha + d*beta and (a - d)*T = alpha + a*beta */
        fe_mul(&t, &t, &k->domain.c24);
        fe_mul(&u, &u, &k->domain.c24);
        fe_mul(&d_beta, &out->beta, &k->d);
        fe_sub(&out->alpha, &u, &d_beta);
        fe_sub(&out->top, &d_beta, &out->alpha);
        fe_sub(&out->bottom, &t, &out->alpha);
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
        first_multiples(k->rest, k->rest_count, &one, &k->domain);
        return;
    }
    multiple_dbl(&two, &one.y_form, &k->domain);
    first_multiples(k->rest, k->rest_count, &two, &k->domain);
    progression(k->babies, j, &one, &one.x_form, &two.y_form);
    find_baby_steps(k, 0, j);

    if (j == 1)
        giant = two;
    else if (j % 2)
        multiple_dbl(&giant, &k->babies[j / 2], &k->domain);
    else
        multiple_add(&giant, &k->babies[j / 2], &k->babies[j / 2 - 1], &two.x_form);
    if (k->plan.i > 1)
        multiple_dbl(&stride, &giant.y_form, &k->domain);
    progression(k->giants, k->plan.i, &giant, &giant.x_form, &stride.y_form);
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
    if (!start && first == step) {
        first_multiples(members, end, &stride, &k->domain);
        return;
    }
    multiple_by_ladder(&member, k, first + start * step);
    if (start)
        multiple_by_ladder(&before, k, first + (start - 1) * step);
    progression(members + start, end - start, &member, start ? &before.x_form : &member.x_form, &stride.y_form);
}

/* A slice of J, a stretch of I or a stretch of K. I has as many stretches as J has slices. */
static void stretch_task(const void *work, size_t index, scratch memory)
{
    (void)memory;
    const kernel *k = work;
    size_t j = k->plan.j, slices = k->plan.slices;
    if (index < slices) {
        stretch(k, k->babies, slice_start(k, index), slice_start(k, index + 1), 1, 2);
        find_baby_steps(k, slice_start(k, index), slice_start(k, index + 1));
    } else if ((index -= slices) < slices) {
        size_t start = share_start(k->plan.i, slices, index), end = share_start(k->plan.i, slices, index + 1);
        if (start < end)
            stretch(k, k->giants, start, end, 2 * j, 4 * j);
    } else {
        index -= slices;
        stretch(k, k->rest, stretch_start(k, index), stretch_start(k, index + 1), j ? 2 : 1, j ? 2 : 1);
    }
}

/* Starts the isogeny of a generator whose order is `degree`, on a kernel that has its memory. */
static int kernel_start(kernel *k, const curve *e, const point *generator, uint32_t degree)
{
    k->degree = degree;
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

#endif
