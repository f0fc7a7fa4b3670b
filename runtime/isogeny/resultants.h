/* The kernel polynomial's values for a few jobs at once, each a point or the codomain, in phases of tasks:
 *
 *   factors   the table or tree of each part of I, if not yet there; for each job, the product of the biquadratics
 *             over each slice of J, and the product over each stretch of K
 *   joins     the slices' products multiplied in pairs, until each job has one polynomial
 *   values    for each job, its two polynomials in t on each part of I
 *   products  for each job and part, the product of those values
 */
#ifndef VELUFORGE_ISOGENY_RESULTANTS_H
#define VELUFORGE_ISOGENY_RESULTANTS_H

#include "giant_steps.h"

/* The jobs are the points, then the codomain if `count` is one more than `point_count`. */
typedef struct {
    const kernel *k;
    const point *points;
    size_t point_count, count;
    size_t parts_to_prepare;
    size_t joined; /* slices in each polynomial so far */
} jobs;

/* For each of J, a point has a factor of degree 2 in y, and the codomain one of degree 1. */
static inline size_t factor_degree(const jobs *work, size_t job)
{
    return job < work->point_count ? 2 : 1;
}

static inline fe *slice_polynomial(const jobs *work, size_t job, size_t slice)
{
    const kernel *k = work->k;
    return k->polynomials + job * 3 * k->plan.j + slice_start(k, slice) * (factor_degree(work, job) + 1);
}

static inline size_t slices_length(const jobs *work, size_t job, size_t first, size_t end)
{
    return (slice_start(work->k, end) - slice_start(work->k, first)) * factor_degree(work, job) + 1;
}

static inline kernel_values *job_partials(const jobs *work, size_t job)
{
    return work->k->partials + job * (work->k->plan.parts + work->k->rest_stretches);
}

/* With S = Y^2 and V = W^2 for the point, the biquadratic in the y of I is
 * (d*beta*S + alpha*V)*y^2 - (a - d)*cross*Y*W*y + (alpha*S + a*beta*V). */
static void point_factors(fe *factors, const kernel *k, const point *p, size_t start, size_t end)
{
    ypoint q;
    fe s, v, sum, cross, shared;
    ypoint_of(&q, p);
    fe_mul(&cross, &q.y, &q.w);
    fe_mul(&cross, &cross, &k->domain.c24);
    fe_neg(&cross, &cross);
    fe_sqr(&s, &q.y);
    fe_sqr(&v, &q.w);
    fe_add(&sum, &s, &v);
    for (const baby_step *step = k->baby_steps + start; step < k->baby_steps + end; step++, factors += 3) {
        fe_mul(&shared, &step->alpha, &sum);
        fe_mul(&factors[0], &step->bottom, &v);
        fe_mul(&factors[1], &step->cross, &cross);
        fe_mul(&factors[2], &step->top, &s);
        fe_add(&factors[0], &factors[0], &shared);
        fe_add(&factors[2], &factors[2], &shared);
    }
}

/* At y = 0 and y = infinity the biquadratic is alpha*t + a*beta and d*beta*t + alpha. So one product, of the
 * alpha + beta*z, serves both. */
static void codomain_factors(fe *factors, const kernel *k, size_t start, size_t end)
{
    for (size_t j = start; j < end; j++) {
        *factors++ = k->baby_steps[j].alpha;
        *factors++ = k->baby_steps[j].beta;
    }
}

static void multiply_slice(const jobs *work, size_t job, size_t slice, scratch memory)
{
    const kernel *k = work->k;
    size_t start = slice_start(k, slice), end = slice_start(k, slice + 1);
    fe *factors = slice_polynomial(work, job, slice);
    if (job < work->point_count)
        point_factors(factors, k, &work->points[job], start, end);
    else
        codomain_factors(factors, k, start, end);
    poly_mul_all(factors, end - start, factor_degree(work, job), &k->tools, memory);
}

/* Factor number n of a product; the first starts it. */
static inline void include_values(kernel_values *product, size_t n, const fe *direct, const fe *reversed)
{
    if (n) {
        fe_mul(&product->direct, &product->direct, direct);
        fe_mul(&product->reversed, &product->reversed, reversed);
    } else {
        product->direct = *direct;
        product->reversed = *reversed;
    }
}

static void multiply_stretch(const jobs *work, size_t job, size_t stretch)
{
    const kernel *k = work->k;
    size_t start = stretch_start(k, stretch), end = stretch_start(k, stretch + 1);
    uint64_t true_count = k->degree / 2 - 2 * (uint64_t)k->plan.i * k->plan.j;
    kernel_values *product = job_partials(work, job) + k->plan.parts + stretch;
    ypoint q;
    fe one, direct, reversed;
    fe_set_one(&one);
    if (job < work->point_count)
        ypoint_of(&q, &work->points[job]);
    for (size_t n = start; n < end; n++) {
        if (job < work->point_count) {
            fe_mul(&direct, &q.y, &k->rest[n].w);
            fe_mul(&reversed, &q.w, &k->rest[n].y);
            fe_addsub(&reversed, &direct, &direct, &reversed);
        } else {
            direct = k->rest[n].y;
            reversed = k->rest[n].w;
        }
        if (n >= k->rest_certain) {
            uint64_t wanted = word_mask(word_less(n, true_count));
            fe_select(&direct, wanted, &direct, &one);
            fe_select(&reversed, wanted, &reversed, &one);
        }
        include_values(product, n - start, &direct, &reversed);
    }
}

static void factors_task(const void *argument, size_t index, scratch memory)
{
    const jobs *work = argument;
    size_t slices = work->k->plan.slices;
    if (index < work->parts_to_prepare) {
        prepare_part(work->k, index, memory);
    } else if ((index -= work->parts_to_prepare) < work->count * slices) {
        multiply_slice(work, index / slices, index % slices, memory);
    } else {
        index -= work->count * slices;
        multiply_stretch(work, index / work->k->rest_stretches, index % work->k->rest_stretches);
    }
}

static inline size_t joins_per_job(const jobs *work)
{
    return (work->k->plan.slices + work->joined - 1) / (2 * work->joined);
}

static void join_task(const void *argument, size_t index, scratch memory)
{
    const jobs *work = argument;
    size_t job = index / joins_per_job(work), left = index % joins_per_job(work) * 2 * work->joined;
    size_t right = left + work->joined;
    poly upper = {slice_polynomial(work, job, right), slices_length(work, job, right, right + work->joined)};
    poly_mul_in_place(slice_polynomial(work, job, left), slices_length(work, job, left, right), upper,
                      &work->k->tools, memory);
}

/* One of a job's two polynomials in t. Returns its length. */
static size_t polynomial_in_t(fe *f, const jobs *work, size_t job, size_t second)
{
    const kernel *k = work->k;
    const fe *product = slice_polynomial(work, job, 0);
    size_t degree = k->plan.j;
    if (job < work->point_count) {
        for (size_t n = 0; n + second <= degree; n++)
            f[n] = product[2 * n + second];
        return degree + 1 - second;
    }
    const fe *scale = second ? &k->d : &k->domain.a24;
    fe power = *scale;
    f[second ? 0 : degree] = product[0];
    for (size_t n = 1; n <= degree; n++) {
        if (n > 1)
            fe_mul(&power, &power, scale);
        fe_mul(&f[second ? n : degree - n], &product[n], &power);
    }
    return degree + 1;
}

static void values_task(const void *argument, size_t index, scratch memory)
{
    const jobs *work = argument;
    const kernel *k = work->k;
    size_t part = index % k->plan.parts, polynomial = index / k->plan.parts;
    fe *f = TAKE(&memory, fe, k->plan.j + 1);
    size_t length = polynomial_in_t(f, work, polynomial / 2, polynomial % 2);
    evaluate_on_part(k->evaluations + polynomial * k->plan.i + part_start(k, part), k, part, f, length, memory);
}

static void products_task(const void *argument, size_t index, scratch memory)
{
    (void)memory;
    const jobs *work = argument;
    const kernel *k = work->k;
    size_t part = index % k->plan.parts, job = index / k->plan.parts;
    size_t start = part_start(k, part), end = part_start(k, part + 1);
    fe *first = k->evaluations + 2 * job * k->plan.i, *second = first + k->plan.i;
    for (size_t n = start; n < end; n++) {
        if (job < work->point_count) {
            if (k->plan.method == METHOD_TABLE)
                fe_mul(&first[n], &first[n], &k->giants[n].w);
            fe_mul(&second[n], &second[n], &k->giants[n].y);
            fe_addsub(&first[n], &second[n], &first[n], &second[n]);
        }
        include_values(job_partials(work, job) + part, n - start, &first[n], &second[n]);
    }
}

/* Runs at most `jobs_at_once` jobs, or none to prepare alone. If that succeeds, job_result has their values. */
static int run_jobs(kernel *k, jobs *work)
{
    team *workers = &k->workers;
    workers->status = OK;
    work->k = k;
    work->parts_to_prepare = k->prepared ? 0 : k->plan.parts;
    run_tasks(workers, factors_task, work,
              work->parts_to_prepare + work->count * (k->plan.slices + k->rest_stretches));
    k->prepared = 1;
    for (work->joined = 1; work->joined < k->plan.slices; work->joined *= 2)
        run_tasks(workers, join_task, work, work->count * joins_per_job(work));
    run_tasks(workers, values_task, work, 2 * work->count * k->plan.parts);
    run_tasks(workers, products_task, work, work->count * k->plan.parts);
    for (size_t job = 0; job < work->count && !workers->status; job++) {
        kernel_values *partials = job_partials(work, job);
        for (size_t n = 1; n < k->plan.parts + k->rest_stretches; n++)
            include_values(partials, n, &partials[n].direct, &partials[n].reversed);
    }
    return workers->status;
}

static inline const kernel_values *job_result(const jobs *work, size_t job)
{
    return job_partials(work, job);
}

#endif
