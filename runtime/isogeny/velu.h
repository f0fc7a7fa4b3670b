/* The codomain and images of an isogeny from its kernel polynomial h. Constant time for a given plan.
 *
 * After an error the kernel must be started again, and some of the points may already be images.
 */
#ifndef VELUFORGE_ISOGENY_VELU_H
#define VELUFORGE_ISOGENY_VELU_H

#include "multiples.h"
#include "resultants.h"

/* r = base^degree * value^8. The last three squarings of the power serve the value too. */
static void codomain_coefficient(fe *r, const fe *base, const fe *value, const kernel *k)
{
    fe_product power;
    fe_product_start(&power);
    for (int bit = 31 - __builtin_clz(k->greatest | 4); bit >= 0; bit--) {
        if (bit == 2)
            fe_product_include(&power, value);
        if (power.started)
            fe_sqr(&power.value, &power.value);
        if (bit && k->least >> bit != k->greatest >> bit) {
            fe without = power.value;
            fe_product_include(&power, base);
            fe_select(&power.value, word_mask(k->degree >> bit & 1), &power.value, &without);
        } else if (k->greatest >> bit & 1) {
            fe_product_include(&power, base);
        }
    }
    *r = power.value;
}

static inline void finish_codomain(curve *codomain, const kernel_values *h, const kernel *k)
{
    fe d;
    codomain_coefficient(&d, &k->d, &h->direct, k);
    codomain_coefficient(&codomain->a24, &k->domain.a24, &h->reversed, k);
    fe_sub(&codomain->c24, &codomain->a24, &d);
}

static inline void finish_image(point *p, const kernel_values *h)
{
    fe square;
    fe_sqr(&square, &h->reversed);
    fe_mul(&p->x, &p->x, &square);
    fe_sqr(&square, &h->direct);
    fe_mul(&p->z, &p->z, &square);
}

/* Replaces the points by their images, and finds the codomain unless that is null. */
static int isogeny_apply(kernel *k, curve *codomain, point *points, size_t count)
{
    size_t total = count + (codomain != NULL);
    for (size_t done = 0; done < total; done += k->jobs_at_once) {
        jobs work = {.count = smaller(k->jobs_at_once, total - done)};
        work.point_count = smaller(work.count, count - done);
        work.points = work.point_count ? points + done : NULL;
        int status = run_jobs(k, &work);
        if (status)
            return status;
        for (size_t job = 0; job < work.point_count; job++)
            finish_image(&points[done + job], job_result(&work, job));
        if (work.point_count < work.count)
            finish_codomain(codomain, job_result(&work, work.point_count), k);
    }
    return OK;
}

/* What depends on the kernel alone. isogeny_apply would do it beside its first jobs. */
static inline int isogeny_prepare(kernel *k)
{
    return run_jobs(k, &(jobs){0});
}

static inline int kernel_values_at(kernel_values *values, kernel *k, const point *points, size_t count)
{
    for (size_t done = 0; done < count; done += k->jobs_at_once) {
        jobs work = {.points = points + done};
        work.count = work.point_count = smaller(k->jobs_at_once, count - done);
        int status = run_jobs(k, &work);
        if (status)
            return status;
        for (size_t job = 0; job < work.count; job++)
            values[done + job] = *job_result(&work, job);
    }
    return OK;
}

/* The images of points (X : Y : Z), for which y is c*y*phi'(x) with c the product of the kernel's x-coordinates.
 *
 * No derivative is needed: comparing the division polynomials of phi*[2] and [2]*phi gives
 * y' = c^3 * y * h(x(2Q)) * (4y^2)^n / h(x)^4, for monic h of degree n. */
static inline int isogeny_apply_xy(kernel *k, xy_point *points, size_t count)
{
    point at[2];
    kernel_values h[2];
    fe c_cubed, doubling_scale, square;
    point_set_infinity(at);
    int status = kernel_values_at(h, k, at, 1);
    if (status)
        return status;
    fe_sqr(&c_cubed, &h[0].reversed);
    fe_mul(&c_cubed, &c_cubed, &h[0].reversed);
    fe_pow_vartime(&doubling_scale, &k->domain.c24, k->degree / 2);

    for (xy_point *p = points; count--; p++) {
        at[0] = (point){p->x, p->z};
        xdbl(&at[1], &at[0], &k->domain);
        if ((status = kernel_values_at(h, k, at, 2)))
            return status;
        finish_image(&at[0], &h[0]);
        fe_sqr(&square, &h[0].direct);
        fe_mul(&square, &square, &doubling_scale);
        fe_mul(&p->x, &at[0].x, &square);
        fe_mul(&p->z, &at[0].z, &square);
        fe_mul(&p->y, &p->y, &c_cubed);
        fe_mul(&p->y, &p->y, &h[1].direct);
        fe_set_one(&square);
        fe_select(&p->y, fe_is_zero(&p->z), &square, &p->y);
    }
    return OK;
}

#endif
