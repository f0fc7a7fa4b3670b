/* Points on a curve and on its twist. Constant time. */
#ifndef VELUFORGE_CURVE_ELLIGATOR_H
#define VELUFORGE_CURVE_ELLIGATOR_H

#include "xonly.h"

/* A mask: does P lie on the curve itself, rather than only on its twist? */
static inline uint64_t point_is_on_curve(const point *p, const curve *e)
{
    /* C*X*Z*(C*(X - Z)^2 + (A + 2C)*X*Z) is x^3 + Ax^2 + x up to squares. */
    fe cross, sum, term;
    fe_mul(&cross, &p->x, &p->z);
    fe_sub(&sum, &p->x, &p->z);
    fe_sqr(&sum, &sum);
    fe_mul(&sum, &sum, &e->c24);
    fe_mul(&term, &cross, &e->a24);
    fe_add(&term, &term, &term);
    fe_add(&term, &term, &term);
    fe_add(&sum, &sum, &term);
    fe_mul(&cross, &cross, &e->c24);
    fe_mul(&sum, &sum, &cross);
    return fe_is_square(&sum);
}

/* Elligator 2, for u other than 0 and n*u^2 other than -1, where n is the field's FE_NON_SQUARE.
 * With A = 0 it needs -1 to be a non-square. */
static inline void elligator(point *on_curve, point *on_twist, const curve *e, const fe *u)
{
    fe one, t, a;
    point first, second;
    fe_set_one(&one);
    curve_numerator(&a, e);
    fe_sqr(&t, u);
    fe_mul(&t, &t, &FE_NON_SQUARE);
    fe_neg(&first.x, &a);
    fe_mul(&second.x, &first.x, &t);
    fe_add(&t, &t, &one);
    fe_mul(&first.z, &t, &e->c24);

    uint64_t a_is_zero = fe_is_zero(&a);
    fe_neg(&t, u);
    fe_select(&first.x, a_is_zero, u, &first.x);
    fe_select(&second.x, a_is_zero, &t, &second.x);
    fe_select(&first.z, a_is_zero, &one, &first.z);
    second.z = first.z;

    point_swap(&first, &second, ~point_is_on_curve(&first, e));
    *on_curve = first;
    *on_twist = second;
}

#endif
