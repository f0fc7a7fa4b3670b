/* Isogenies of degree 2 and 4. Each replaces the curve by its codomain and the points by their images.
 *
 * Every one sends the 2-torsion outside its kernel to (0, 0). So in a cyclic chain only the first kernel can
 * contain (0, 0), where the usual formulas fail.
 * Below, (a, d) = (A + 2C, A - 2C), S = (X + Z)^2 and D = (X - Z)^2.
 */
#ifndef VELUFORGE_ISOGENY_EVEN_DEGREE_H
#define VELUFORGE_ISOGENY_EVEN_DEGREE_H

#include "../curve/xonly.h"

/* The generator is not (0, 0). */
static void two_isogeny(curve *e, point *points, size_t count, const point *generator)
{
    ypoint k, q;
    ypoint_of(&k, generator);
    fe_sqr(&e->c24, &generator->z);
    fe_sqr(&e->a24, &generator->x);
    fe_sub(&e->a24, &e->c24, &e->a24);
    for (point *p = points; p < points + count; p++) {
        ypoint_of(&q, p);
        fe_mul(&q.y, &q.y, &k.w);
        fe_mul(&q.w, &q.w, &k.y);
        fe_addsub(&q.y, &q.w, &q.y, &q.w);
        fe_mul(&p->x, &p->x, &q.y);
        fe_mul(&p->z, &p->z, &q.w);
    }
}

/* The generator's x is not 1 or -1. */
static void four_isogeny(curve *e, point *points, size_t count, const point *generator)
{
    ypoint k, q;
    fe scale, cross;
    ypoint_of(&k, generator);
    fe_sqr(&scale, &generator->z);
    fe_sqr(&e->c24, &scale);
    fe_sqr(&e->a24, &generator->x);
    fe_sqr(&e->a24, &e->a24);
    fe_add(&scale, &scale, &scale);
    fe_add(&scale, &scale, &scale);
    for (point *p = points; p < points + count; p++) {
        ypoint_of(&q, p);
        fe_mul(&cross, &q.y, &q.w);
        fe_mul(&cross, &cross, &scale);
        fe_mul(&q.w, &q.w, &k.y);
        fe_mul(&q.y, &q.y, &k.w);
        fe_addsub(&q.w, &q.y, &q.w, &q.y);
        fe_sqr(&q.w, &q.w);
        fe_sqr(&q.y, &q.y);
        fe_add(&p->x, &q.w, &cross);
        fe_sub(&p->z, &q.y, &cross);
        fe_mul(&p->x, &p->x, &q.w);
        fe_mul(&p->z, &p->z, &q.y);
    }
}

static inline void sum_and_difference_squared(fe *sum, fe *difference, const point *p)
{
    fe_addsub(sum, difference, &p->x, &p->z);
    fe_sqr(sum, sum);
    fe_sqr(difference, difference);
}

/* Any generator of order 2. For (0, 0), with r^2 = a*d, the codomain has A = -(a + d)/r and an image is
 * (a*S - d*D : r*(S - D)). Returns a mask: is the codomain a Montgomery curve over the field? */
static uint64_t first_two_isogeny(curve *e, point *points, size_t count, const point *generator)
{
    const curve domain = *e;
    uint64_t at_origin = fe_is_zero(&generator->x);
    /* With c24 = 1, the choice of root does not depend on the curve's scaling. */
    fe a, d, root, sum, difference;
    fe_inv(&a, &domain.c24);
    fe_mul(&a, &a, &domain.a24);
    fe_set_one(&d);
    fe_sub(&d, &a, &d);
    fe_mul(&root, &a, &d);
    uint64_t has_root = FE(sqrt)(&root, &root);

    for (point *p = points; p < points + count; p++) {
        point image;
        sum_and_difference_squared(&sum, &difference, p);
        fe_sub(&image.z, &sum, &difference);
        fe_mul(&image.z, &image.z, &root);
        fe_mul(&sum, &sum, &a);
        fe_mul(&difference, &difference, &d);
        fe_sub(&image.x, &sum, &difference);
        two_isogeny(e, p, 1, generator);
        point_select(p, at_origin, &image, p);
    }
    curve codomain;
    fe_add(&root, &root, &root);
    fe_add(&sum, &a, &d);
    fe_sub(&codomain.a24, &root, &sum);
    fe_add(&codomain.c24, &root, &root);
    two_isogeny(e, points, 0, generator);
    curve_select(e, at_origin, &codomain, e);
    return has_root | ~at_origin;
}

/* Any generator of order 4. For x = 1 the codomain is (a : d) and an image is (S*(a*S - d*D) : d*D*(D - S)).
 * For x = -1, a changes places with d, and S with D. */
static void first_four_isogeny(curve *e, point *points, size_t count, const point *generator)
{
    ypoint k;
    ypoint_of(&k, generator);
    uint64_t at_minus_one = fe_is_zero(&k.w), above_origin = at_minus_one | fe_is_zero(&k.y);
    fe a = e->a24, d, sum, difference;
    fe_sub(&d, &a, &e->c24);
    fe_swap(&a, &d, at_minus_one);

    for (point *p = points; p < points + count; p++) {
        point image;
        sum_and_difference_squared(&sum, &difference, p);
        fe_swap(&sum, &difference, at_minus_one);
        fe_sub(&image.z, &difference, &sum);
        fe_mul(&difference, &difference, &d);
        fe_mul(&image.z, &image.z, &difference);
        fe_mul(&image.x, &sum, &a);
        fe_sub(&image.x, &image.x, &difference);
        fe_mul(&image.x, &image.x, &sum);
        four_isogeny(e, p, 1, generator);
        point_select(p, above_origin, &image, p);
    }
    four_isogeny(e, points, 0, generator);
    curve_select(e, above_origin, &(curve){a, d}, e);
}

#endif
