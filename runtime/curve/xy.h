/* Full points (x : y : z) of b*y^2 = x^3 + A*x^2 + x. Outputs may be the same objects as inputs. Constant time.
 *
 * Below, A = a/c with c = c24. Infinity is (0 : y : 0).
 */
#ifndef VELUFORGE_CURVE_XY_H
#define VELUFORGE_CURVE_XY_H

#include "ladder.h"

static inline void xy_set_infinity(xy_point *r)
{
    memset(r, 0, sizeof *r);
    fe_set_one(&r->y);
}

OUT_OF_LINE void xy_select(xy_point *r, uint64_t mask, const xy_point *if_set, const xy_point *if_clear)
{
    fe_select(&r->x, mask, &if_set->x, &if_clear->x);
    fe_select(&r->y, mask, &if_set->y, &if_clear->y);
    fe_select(&r->z, mask, &if_set->z, &if_clear->z);
}

static inline void xy_neg(xy_point *r, const xy_point *p)
{
    *r = *p;
    fe_neg(&r->y, &r->y);
}

OUT_OF_LINE void xy_to_x(point *r, const xy_point *p)
{
    fe_select(&r->x, fe_is_zero(&p->z), &p->y, &p->x);
    r->z = p->z;
}

/* A mask. */
static inline uint64_t xy_equal(const xy_point *p, const xy_point *q)
{
    fe left, right;
    fe_mul(&left, &p->x, &q->z);
    fe_mul(&right, &q->x, &p->z);
    uint64_t same_x = fe_equal(&left, &right);
    fe_mul(&left, &p->y, &q->z);
    fe_mul(&right, &q->y, &p->z);
    return same_x & fe_equal(&left, &right);
}

/* The curve's equation at (x : z) is scale*y^2 = value. */
OUT_OF_LINE void equation_at(fe *scale, fe *value, const fe *x, const fe *z, const xy_curve *e)
{
    fe term;
    curve_numerator(&term, &e->line);
    fe_mul(&term, &term, z);
    fe_mul(value, &e->line.c24, x);
    fe_add(value, value, &term);
    fe_mul(value, value, x);
    fe_mul(scale, &e->line.c24, z);
    fe_mul(&term, scale, z);
    fe_add(value, value, &term);
    fe_mul(value, value, x);
    fe_mul(scale, scale, &e->b);
}

/* A mask. */
static inline uint64_t xy_is_on_curve(const xy_point *p, const xy_curve *e)
{
    fe left, right;
    equation_at(&left, &right, &p->x, &p->z, e);
    fe_mul(&left, &left, &p->y);
    fe_mul(&left, &left, &p->y);
    return fe_equal(&left, &right) & ~(fe_is_zero(&p->y) & fe_is_zero(&p->z));
}

/* One of the points above P. Returns a mask: does the curve have any? If not, r is infinity. */
OUT_OF_LINE uint64_t xy_lift(xy_point *r, const point *p, const xy_curve *e)
{
    xy_point lifted;
    fe scale;
    equation_at(&scale, &lifted.y, &p->x, &p->z, e);
    fe_mul(&lifted.y, &lifted.y, &scale);
    uint64_t exists = FE(sqrt)(&lifted.y, &lifted.y), is_finite = ~fe_is_zero(&p->z);
    fe_mul(&lifted.x, &p->x, &scale);
    fe_mul(&lifted.z, &p->z, &scale);
    xy_set_infinity(r);
    xy_select(r, exists & is_finite, &lifted, r);
    return exists;
}

/* The slope at P, as rise/run. */
static inline void tangent_at(fe *rise, fe *run, const xy_point *p, const xy_curve *e)
{
    fe term, sum;
    curve_numerator(&term, &e->line);
    fe_mul(&term, &term, &p->z);
    fe_mul(&sum, &e->line.c24, &p->x);
    fe_add(&term, &term, &sum);
    fe_add(&term, &term, &term);
    fe_add(&sum, &sum, &term);
    fe_mul(&sum, &sum, &p->x);
    fe_mul(run, &e->line.c24, &p->z);
    fe_mul(&term, run, &p->z);
    fe_add(rise, &sum, &term);
    fe_mul(run, run, &e->b);
    fe_mul(run, run, &p->y);
    fe_add(run, run, run);
}

/* Any two points, equal or opposite ones too. A vertical line gives infinity by itself. */
OUT_OF_LINE void xy_add(xy_point *r, const xy_point *p, const xy_point *q, const xy_curve *e)
{
    /* The points are (x1 : y1 : z) and (x2 : y2 : z). */
    fe x1, x2, y1, z, rise, run, run_squared, t;
    xy_point sum;
    fe_mul(&x1, &p->x, &q->z);
    fe_mul(&x2, &q->x, &p->z);
    fe_mul(&y1, &p->y, &q->z);
    fe_mul(&z, &p->z, &q->z);
    fe_mul(&rise, &q->y, &p->z);
    fe_sub(&rise, &rise, &y1);
    fe_sub(&run, &x2, &x1);
    uint64_t same = fe_is_zero(&rise) & fe_is_zero(&run);
    tangent_at(&sum.y, &sum.x, p, e);
    fe_select(&rise, same, &sum.y, &rise);
    fe_select(&run, same, &sum.x, &run);

    /* x = b*slope^2 - A - x1 - x2, over the denominator c*z*run^2. */
    fe_sqr(&run_squared, &run);
    fe_mul(&z, &z, &e->line.c24);
    fe_sqr(&sum.x, &rise);
    fe_mul(&sum.x, &sum.x, &e->b);
    fe_mul(&sum.x, &sum.x, &z);
    curve_numerator(&t, &e->line);
    fe_mul(&t, &t, &p->z);
    fe_mul(&t, &t, &q->z);
    fe_add(&x2, &x2, &x1);
    fe_mul(&x2, &x2, &e->line.c24);
    fe_add(&t, &t, &x2);
    fe_mul(&t, &t, &run_squared);
    fe_sub(&sum.x, &sum.x, &t);

    /* y = slope*(x1 - x) - y1, over c*z*run^3. */
    fe_mul(&x1, &x1, &rise);
    fe_mul(&y1, &y1, &run);
    fe_sub(&sum.y, &x1, &y1);
    fe_mul(&sum.y, &sum.y, &run_squared);
    fe_mul(&sum.y, &sum.y, &e->line.c24);
    fe_mul(&t, &sum.x, &rise);
    fe_sub(&sum.y, &sum.y, &t);
    fe_mul(&sum.x, &sum.x, &run);
    fe_mul(&sum.z, &run_squared, &run);
    fe_mul(&sum.z, &sum.z, &z);

    xy_select(&sum, fe_is_zero(&p->z), q, &sum);
    xy_select(r, fe_is_zero(&q->z), p, &sum);
}

static inline void xy_sub(xy_point *r, const xy_point *p, const xy_point *q, const xy_curve *e)
{
    xy_point opposite;
    xy_neg(&opposite, q);
    xy_add(r, p, &opposite, e);
}

/* Q from P, x(Q) and x(Q + P), after Okeya and Sakurai, if P has order above 2 and neither of the others is infinity:
 * 2b*y(P)*y(Q) = (xP*xQ + 1)(xP + xQ) + 2A*xP*xQ - (xP - xQ)^2 * x(Q + P). */
static inline void recover_y(xy_point *r, const xy_point *p, const point *q, const point *next, const xy_curve *e)
{
    fe xx, zz, sum, difference, t;
    fe_mul(&xx, &p->x, &q->x);
    fe_mul(&zz, &p->z, &q->z);
    fe_mul(&sum, &p->x, &q->z);
    fe_mul(&t, &q->x, &p->z);
    fe_addsub(&sum, &difference, &sum, &t);
    fe_add(&t, &xx, &zz);
    fe_mul(&sum, &sum, &t);
    fe_mul(&sum, &sum, &next->z);
    fe_sqr(&difference, &difference);
    fe_mul(&difference, &difference, &next->x);
    fe_sub(&sum, &sum, &difference);
    fe_mul(&sum, &sum, &e->line.c24);

    fe_mul(&zz, &zz, &next->z);
    fe_add(&zz, &zz, &zz);
    curve_numerator(&t, &e->line);
    fe_mul(&t, &t, &xx);
    fe_mul(&t, &t, &zz);
    fe_add(&r->y, &sum, &t);
    fe_mul(&zz, &zz, &p->y);
    fe_mul(&zz, &zz, &e->b);
    fe_mul(&zz, &zz, &e->line.c24);
    fe_mul(&r->x, &q->x, &zz);
    fe_mul(&r->z, &q->z, &zz);
}

/* The time depends on `bits` alone. */
OUT_OF_LINE void xy_mul(xy_point *r, const xy_point *p, const uint8_t *scalar, size_t bits, const xy_curve *e)
{
    point base, pair[2];
    xy_point product, special;
    xy_to_x(&base, p);
    uint64_t is_odd = word_mask(ladder_pair(pair, &base, scalar, bits, &e->line));
    uint64_t has_order_two = fe_is_zero(&p->y) | fe_is_zero(&p->z);
    recover_y(&product, p, &pair[0], &pair[1], e);
    xy_neg(&special, p);
    xy_select(&product, has_order_two | fe_is_zero(&pair[1].z), &special, &product);
    xy_set_infinity(&special);
    xy_select(r, word_select(has_order_two, ~is_odd, fe_is_zero(&pair[0].z)), &special, &product);
    wipe(pair, sizeof pair);
}

static inline void xy_mul_integer(xy_point *r, const xy_point *p, const integer *scalar, const xy_curve *e)
{
    if (scalar->bits == 1)
        *r = *p;
    else
        xy_mul(r, p, scalar->bytes, scalar->bits, e);
}

#endif
