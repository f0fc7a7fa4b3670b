/* The codomain and images of an isogeny from its kernel polynomial h. Constant time for a given plan.
 *
 * After an error the kernel must be started again, and some of the points may already be images.
 */
#ifndef VELUFORGE_ISOGENY_VELU_H
#define VELUFORGE_ISOGENY_VELU_H

#include "multiples.h"
#include "resultants.h"

/* (a, d) becomes (a^degree * h(-1, 1)^8, d^degree * h(1, 1)^8). The powers' last three squarings serve h too. */
static void finish_codomain(curve *codomain, const kernel *k, size_t job)
{
    const fe *base[2] = {&k->d, &k->domain.a24};
    fe power[2], product[2];
    EMPTY_QUEUE(queue);
    int top = 31 - __builtin_clz(k->greatest | 4);
    for (size_t n = 0; n < 2; n++) {
        fe_set_one(&power[n]);
        if (top > 2)
            fe_select(&power[n], degree_has_bit(&k->degree, top), base[n], &power[n]);
        else
            power[n] = *job_value(k, job, n);
    }
    for (int bit = top > 2 ? top - 1 : 2; bit >= 0; bit--) {
        for (size_t n = 0; n < 2 && bit == 2 && top > 2; n++)
            queue_mul(&queue, &power[n], &power[n], job_value(k, job, n));
        queue_run(&queue);
        for (size_t n = 0; n < 2; n++)
            queue_sqr(&queue, &power[n], &power[n]);
        queue_run(&queue);
        if (bit && k->least >> bit == k->greatest >> bit && !(k->greatest >> bit & 1))
            continue;
        for (size_t n = 0; n < 2; n++)
            queue_mul(&queue, &product[n], &power[n], base[n]);
        queue_run(&queue);
        for (size_t n = 0; n < 2; n++)
            fe_select(&power[n], degree_has_bit(&k->degree, bit), &product[n], &power[n]);
    }
    codomain->a24 = power[1];
    fe_sub(&codomain->c24, &power[1], &power[0]);
}

/* (X : Z) becomes (X * h(Z, X)^2 : Z * h(X, Z)^2). Leaves those squares as the jobs' values. */
static void finish_images(point *points, size_t count, const kernel *k)
{
    EMPTY_QUEUE(queue);
    for (size_t row = 0; row < 2 * count; row++)
        queue_sqr(&queue, job_value(k, row / 2, row % 2), job_value(k, row / 2, row % 2));
    queue_run(&queue);
    for (size_t job = 0; job < count; job++) {
        queue_mul(&queue, &points[job].x, &points[job].x, job_value(k, job, 1));
        queue_mul(&queue, &points[job].z, &points[job].z, job_value(k, job, 0));
    }
    queue_run(&queue);
}

/* Replaces the points by their images, and finds the codomain unless that is null. */
static int isogeny_apply(kernel *k, curve *codomain, point *points, size_t count)
{
    size_t total = count + (codomain != NULL);
    for (size_t done = 0; done < total; done += JOBS_AT_ONCE) {
        job_group work = {.count = smaller(JOBS_AT_ONCE, total - done)};
        work.point_count = smaller(work.count, count - done);
        point *group = work.point_count ? points + done : NULL;
        work.points = group;
        int status = run_jobs(k, &work);
        if (status)
            return status;
        finish_images(group, work.point_count, k);
        if (work.point_count < work.count)
            finish_codomain(codomain, k, work.point_count);
    }
    return OK;
}

#endif
