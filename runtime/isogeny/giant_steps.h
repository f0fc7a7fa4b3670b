/* Evaluating polynomials of degree #J at the t = y^2 of a part of I, by one of three methods:
 *
 *   METHOD_TABLE         dot products with the monomials T^k * U^(#J - k) of each (Y : W), for T = Y^2, U = W^2
 *   METHOD_AFFINE_TABLE  the same with the powers of t, after one inversion for the whole part
 *   METHOD_TREE          a scaled remainder tree, after that inversion
 */
#ifndef VELUFORGE_ISOGENY_GIANT_STEPS_H
#define VELUFORGE_ISOGENY_GIANT_STEPS_H

#include "kernel.h"

/* Divides each y by its w, with one inversion for all. `products` has room for `count`. */
static void normalise(ypoint *points, size_t count, fe *products)
{
    fe inverse, own;
    products[0] = points[0].w;
    for (size_t n = 1; n < count; n++)
        fe_mul(&products[n], &products[n - 1], &points[n].w);
    fe_inv(&inverse, &products[count - 1]);
    for (size_t n = count - 1; n > 0; n--) {
        fe_mul(&own, &inverse, &products[n - 1]);
        fe_mul(&inverse, &inverse, &points[n].w);
        fe_mul(&points[n].y, &points[n].y, &own);
    }
    fe_mul(&points[0].y, &points[0].y, &inverse);
}

/* row[n] = lower[floor(n/2)] * lower[ceil(n/2)], where `lower` is the row itself. */
static inline void monomial_from_halves(fe *row, size_t n)
{
    if (n % 2)
        fe_mul(&row[n], &row[n / 2], &row[n / 2 + 1]);
    else
        fe_sqr(&row[n], &row[n / 2]);
}

static void projective_monomials(fe *row, size_t degree, const ypoint *p)
{
    fe t, u;
    fe_sqr(&t, &p->y);
    fe_sqr(&u, &p->w);
    row[0] = u;
    row[1] = t;
    for (int bit = 62 - __builtin_clzll(degree); bit >= 0; bit--) {
        size_t reached = degree >> bit & ~(size_t)1;
        for (size_t n = reached + 1; n-- > 0;)
            monomial_from_halves(row, n);
        if (degree >> bit & 1) {
            fe_mul(&row[reached + 1], &row[reached], &t);
            for (size_t n = 0; n <= reached; n++)
                fe_mul(&row[n], &row[n], &u);
        }
    }
}

static void prepare_part(const kernel *k, size_t part, scratch memory)
{
    size_t start = part_start(k, part), count = part_start(k, part + 1) - start, degree = k->plan.j;
    ypoint *giants = k->giants + start;
    fe *spare = TAKE(&memory, fe, count);
    if (k->plan.method != METHOD_TABLE)
        normalise(giants, count, spare);
    if (k->plan.method == METHOD_TREE) {
        for (size_t n = 0; n < count; n++)
            fe_sqr(&spare[n], &giants[n].y);
        remainder_tree_build(&k->trees[part], spare, &k->tools, memory);
        return;
    }
    for (size_t n = 0; n < count; n++) {
        fe *row = k->table + (start + n) * (degree + 1);
        if (k->plan.method == METHOD_TABLE) {
            projective_monomials(row, degree, &giants[n]);
        } else {
            fe_sqr(&row[1], &giants[n].y);
            for (size_t power = 2; power <= degree; power++)
                monomial_from_halves(row, power);
        }
    }
}

/* The values of f on a part, each times U^#J under METHOD_TABLE. f has room for #J + 1 coefficients, of which it
 * uses that many or one less, and is used up. */
static void evaluate_on_part(fe *values, const kernel *k, size_t part, fe *f, size_t length, scratch memory)
{
    size_t start = part_start(k, part), count = part_start(k, part + 1) - start, degree = k->plan.j;
    if (k->plan.method == METHOD_TREE) {
        if (length == degree)
            fe_set_zero(&f[degree]);
        for (size_t n = 0; 2 * n < degree; n++)
            fe_swap(&f[n], &f[degree - n], ~UINT64_C(0));
        remainder_tree_evaluate(values, &k->trees[part], f, &k->tools, memory);
        return;
    }
    for (size_t n = 0; n < count; n++) {
        const fe *row = k->table + (start + n) * (degree + 1);
        if (k->plan.method == METHOD_TABLE) {
            fe_dot(&values[n], f, row, length);
        } else if (length == 1) {
            values[n] = f[0];
        } else {
            fe_dot(&values[n], f + 1, row + 1, length - 1);
            fe_add(&values[n], &values[n], &f[0]);
        }
    }
}

#endif
