/* A basis of E[n] for smooth n, from the number of the curve's points. Variable time.
 *
 * Users may store what depends on a basis, so the order of these searches never changes.
 */
#ifndef VELUFORGE_TORSION_BASIS_H
#define VELUFORGE_TORSION_BASIS_H

#include "../base/context.h"
#include "../pairing/logarithm.h"
#include "../pairing/pairings.h"
#include "order.h"

/* An x serves a prime with probability 1/8 at least, so a search that uses these up was given a wrong count. */
#define MOST_BASIS_TRIES 2048

/* What is known of the points whose order is a power of one prime. */
typedef struct {
    uint32_t size;    /* they number prime^size */
    uint32_t longest; /* the order of `best` is prime^longest */
    xy_point best;
    int is_done;
} primary_part;

typedef struct {
    const context *ctx;
    const xy_curve *e;
    const prime_power *order;
    prime_power *killing; /* for each prime, a power that kills its part */
    primary_part *parts;
    xy_point basis[2]; /* the sums over the parts that are done */
} basis_search;

static inline void basis_search_in(basis_search *s, scratch *memory, size_t factors)
{
    s->killing = TAKE(memory, prime_power, factors);
    s->parts = TAKE(memory, primary_part, factors);
}

static inline uint64_t basis_bytes(size_t factors)
{
    basis_search s;
    scratch memory = MEASURING;
    basis_search_in(&s, &memory, factors);
    return memory.used;
}

OUT_OF_LINE void xy_mul_by_powers(xy_point *r, const xy_point *p, const prime_power *powers, size_t count,
                                  const xy_curve *e)
{
    integer product;
    product_of_powers(&product, powers, count);
    xy_mul_integer(r, p, &product, e);
}

static inline void xy_mul_by_power(xy_point *r, const xy_point *p, uint32_t prime, uint32_t exponent, const xy_curve *e)
{
    xy_mul_by_powers(r, p, &(prime_power){prime, exponent}, 1, e);
}

/* Sets P and Q of one prime's part against each other until the groups that they generate meet only in infinity. A
 * random Q then generates a complement of P, also where the part is far from square, as on many ordinary curves. */
static int improve_part(basis_search *s, size_t index, xy_point *q)
{
    primary_part *part = &s->parts[index];
    uint32_t prime = s->order[index].prime, wanted = s->order[index].exponent;
    integer n;
    integer_set(&n, prime);
    for (;;) {
        point x;
        xy_point lowest[2], step;
        fe pairing;
        xy_to_x(&x, q);
        uint32_t length = order_exponent(&x, prime, s->killing[index].exponent, &s->e->line);
        if (length > s->killing[index].exponent)
            return ERROR_POINT_COUNT;
        if (length > part->longest) {
            uint32_t shorter = part->longest;
            step = part->best;
            part->best = *q;
            part->longest = length;
            *q = step;
            length = shorter;
        }
        /* Q is of use if it gives a basis, or shows that there is none. */
        uint32_t enough = (uint32_t)smaller(wanted, part->size - part->longest);
        if (length < enough)
            return OK;
        if (!length)
            return ERROR_NOT_RATIONAL;

        xy_mul_by_power(&step, &part->best, prime, part->longest - length, s->e);
        xy_mul_by_power(&lowest[0], &step, prime, length - 1, s->e);
        xy_mul_by_power(&lowest[1], q, prime, length - 1, s->e);
        if (weil_pairings(&pairing, (const xy_point *[]){&lowest[0], &lowest[1]}, 2, &n, s->e))
            return ERROR_POINT_COUNT;
        if (!is_one(&pairing)) {
            if (length < wanted)
                return ERROR_NOT_RATIONAL;
            for (size_t side = 0; side < 2; side++) {
                xy_mul_by_power(&lowest[side], side ? q : &step, prime, length - wanted, s->e);
                xy_add(&s->basis[side], &s->basis[side], &lowest[side], s->e);
            }
            part->is_done = 1;
            return OK;
        }
        if (length == enough)
            return OK;
        for (uint32_t taken = 0; !fe_is_zero(&lowest[1].z); taken++) {
            int status = taken == prime ? ERROR_POINT_COUNT : report_progress(s->ctx, taken, prime);
            if (status)
                return status;
            xy_add(&lowest[1], &lowest[1], &lowest[0], s->e);
            xy_add(q, q, &step, s->e);
        }
    }
}

static inline int parts_are_done(const basis_search *s, size_t start, size_t end)
{
    while (start < end && s->parts[start].is_done)
        start++;
    return start == end;
}

/* Shares a point out among the parts from `start` up to `end`, which are not all done. */
static int improve_parts(basis_search *s, xy_point *p, size_t start, size_t end)
{
    size_t middle = (start + end) / 2;
    xy_point share;
    int status = OK;
    if (middle == start)
        return improve_part(s, start, p);
    if (!parts_are_done(s, start, middle)) {
        xy_mul_by_powers(&share, p, s->killing + middle, end - middle, s->e);
        status = improve_parts(s, &share, start, middle);
    }
    if (!status && !parts_are_done(s, middle, end)) {
        xy_mul_by_powers(&share, p, s->killing + start, middle - start, s->e);
        status = improve_parts(s, &share, middle, end);
    }
    return status;
}

/* `killer` takes every point to infinity, and becomes the cofactor that leaves the parts. It is the number of
 * points, unless the group `is_square`: then it is the root of that, and the cofactor leaves just E[n]. */
static inline int start_parts(basis_search *s, integer *killer, int is_square, size_t factors)
{
    for (size_t index = 0; index < factors; index++) {
        const prime_power *factor = &s->order[index];
        uint32_t taken = 0;
        integer prime;
        integer_set(&prime, factor->prime);
        while (factor->exponent && (!is_square || taken < factor->exponent) &&
               integer_divide(killer, killer, &prime))
            taken++;
        s->killing[index] = (prime_power){factor->prime, taken};
        s->parts[index] = (primary_part){.size = is_square ? 2 * taken : taken, .is_done = !factor->exponent};
        xy_set_infinity(&s->parts[index].best);
        if (s->parts[index].size < 2 * factor->exponent)
            return ERROR_NOT_RATIONAL;
    }
    return OK;
}

static inline int search_basis(basis_search *s, integer *killer, int is_square, size_t factors)
{
    int status = start_parts(s, killer, is_square, factors);
    xy_set_infinity(&s->basis[0]);
    xy_set_infinity(&s->basis[1]);
    for (uint32_t tried = 0; !status && !parts_are_done(s, 0, factors); tried++) {
        point x;
        xy_point p;
        status = tried == MOST_BASIS_TRIES ? ERROR_POINT_COUNT : report_progress(s->ctx, tried, MOST_BASIS_TRIES);
        fe_sample(&x.x, tried);
        fe_set_one(&x.z);
        if (!status && xy_lift(&p, &x, s->e)) {
            xy_mul_integer(&p, &p, killer, s->e);
            status = improve_parts(s, &p, 0, factors);
        }
    }
    return status;
}

/* Two points that generate E/2E, on an affine supersingular curve over F_p^2 that has E[4]. Q's class is that of the
 * points above (0, 0). Returns whether the search found them.
 *
 * The classes are told by the characters of x, x - r and x - 1/r, for the roots r and 1/r of x^2 + A*x + 1. If x is no
 * square, nor is -A - x, and both have points, the two differ. For x = -A/(1 + u^2) that is u^2*x, with u*y above it.
 * For A = 0 it is -x, with any x. */
static inline int generators_modulo_two(xy_point found[2], const xy_curve *e)
{
    fe a, u, scale, value;
    curve_numerator(&a, &e->line);
    fe_neg(&a, &a);
    for (uint32_t tried = 0; tried < 128; tried++) {
        point x;
        fe_sample(&u, tried);
        fe_set_one(&x.z);
        if (fe_is_zero(&a)) {
            x.x = u;
            fe_neg(&u, &x.z);
            FE(sqrt)(&u, &u);
        } else {
            x.x = a;
            fe_sqr(&value, &u);
            fe_add(&x.z, &x.z, &value);
            fe_mul(&x.z, &x.z, &e->line.c24);
        }
        fe_mul(&value, &x.x, &x.z);
        if (fe_is_square(&value) || fe_is_zero(&u))
            continue;
        equation_at(&scale, &value, &x.x, &x.z, e);
        fe_mul(&value, &value, &scale);
        if (!fe_is_square(&value))
            continue;
        xy_lift(&found[0], &x, e);
        found[1].z = found[0].z;
        fe_mul(&found[1].y, &found[0].y, &u);
        fe_sqr(&u, &u);
        fe_mul(&found[1].x, &found[0].x, &u);
        xy_sub(&found[1], &found[0], &found[1], e);
        return 1;
    }
    return 0;
}

/* Over F_p^2, a supersingular curve's group is the square of a cyclic one, of order p + 1 or p - 1. Four divides that
 * just if b is a square. */
static inline void supersingular_exponent(integer *r, const xy_curve *e)
{
    int has_four = FE_PARTS == 2 && fe_is_square(&e->b);
    integer_beside_p(r, FE_PARTS == 1 || has_four == (FP_TWO_ADICITY == 1) ? 1 : -1);
}

/* A null count says that the curve is supersingular. `n` is the product of the order. */
static inline int find_basis(const context *ctx, xy_point basis[2], const xy_curve *given, const integer *n,
                             const prime_power *order, size_t factors, const integer *count)
{
    xy_curve e = *given;
    basis_search s = {.ctx = ctx, .e = &e, .order = order};
    integer killer, other;
    fe a;
    /* Which roots are taken depends on how the curve is scaled. */
    curve_to_a(&a, &given->line);
    curve_from_a(&e.line, &a);
    supersingular_exponent(&killer, &e);
    int is_square = FE_PARTS == 2;
    if (count) {
        integer_mul(&other, &killer, &killer);
        is_square = is_square && integer_equal(&other, count);
        if (!is_square)
            killer = *count;
    }
    if (is_square && integer_twos(n) + 1 == n->bits && integer_twos(&killer) > 1 &&
        integer_divide(&other, &killer, n) && generators_modulo_two(s.basis, &e)) {
        xy_mul_integer(&basis[0], &s.basis[0], &other, &e);
        xy_mul_integer(&basis[1], &s.basis[1], &other, &e);
        return OK;
    }
    unit_count(&other);
    if (!integer_divide(&other, &other, n))
        return ERROR_NOT_RATIONAL;

    scratch memory;
    void *allocation;
    int status = scratch_acquire(ctx, &memory, &allocation, basis_bytes(factors));
    if (status)
        return status;
    basis_search_in(&s, &memory, factors);
    if (!(status = search_basis(&s, &killer, is_square, factors)))
        memcpy(basis, s.basis, sizeof s.basis);
    scratch_release(memory, allocation);
    return status;
}

#endif
