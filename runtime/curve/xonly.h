/* Arithmetic on the x-line of a Montgomery curve. Outputs may be the same objects as inputs. Constant time.
 *
 * A `point` is (x : z), infinity if z = 0. A `curve` with coefficient A/C is (a24 : c24) = (A + 2C : 4C).
 */
#ifndef VELUFORGE_CURVE_XONLY_H
#define VELUFORGE_CURVE_XONLY_H

#include "../field/fe.h"

/* (y : w) = (x - z : x + z), the y-coordinate on the twisted Edwards model. Additions and doublings read this. */
typedef struct {
    fe y, w;
} ypoint;

/* A point in both forms: a later addition may need it as an operand or as the difference. */
typedef struct {
    point x_form;
    ypoint y_form;
} multiple;

static inline void point_set_infinity(point *r)
{
    fe_set_one(&r->x);
    fe_set_zero(&r->z);
}

static inline void point_select(point *r, uint64_t mask, const point *if_set, const point *if_clear)
{
    fe_select(&r->x, mask, &if_set->x, &if_clear->x);
    fe_select(&r->z, mask, &if_set->z, &if_clear->z);
}

static inline void point_swap(point *a, point *b, uint64_t mask)
{
    fe_swap(&a->x, &b->x, mask);
    fe_swap(&a->z, &b->z, mask);
}

static inline void ypoint_of(ypoint *r, const point *p)
{
    fe_addsub(&r->w, &r->y, &p->x, &p->z);
}

static inline void multiple_of(multiple *r, const point *p)
{
    r->x_form = *p;
    ypoint_of(&r->y_form, p);
}

static inline void curve_from_a(curve *r, const fe *a)
{
    fe two;
    fe_set_one(&two);
    fe_add(&two, &two, &two);
    fe_add(&r->a24, a, &two);
    fe_add(&r->c24, &two, &two);
}

/* The numerator of A over c24. */
static inline void curve_numerator(fe *r, const curve *e)
{
    fe twice;
    fe_add(&twice, &e->a24, &e->a24);
    fe_sub(&twice, &twice, &e->c24);
    fe_add(r, &twice, &twice);
}

static inline void curve_to_a(fe *a, const curve *e)
{
    fe inverse;
    fe_inv(&inverse, &e->c24);
    curve_numerator(a, e);
    fe_mul(a, a, &inverse);
}

/* A mask: is A = 2, -2 or infinite? */
static inline uint64_t curve_is_singular(const curve *e)
{
    return fe_is_zero(&e->a24) | fe_is_zero(&e->c24) | fe_equal(&e->a24, &e->c24);
}

static inline void curve_select(curve *r, uint64_t mask, const curve *if_set, const curve *if_clear)
{
    fe_select(&r->a24, mask, &if_set->a24, &if_clear->a24);
    fe_select(&r->c24, mask, &if_set->c24, &if_clear->c24);
}

static inline void ydbl(point *r, const ypoint *p, const curve *e)
{
    fe plus, minus, cross;
    fe_sqr(&plus, &p->w);
    fe_sqr(&minus, &p->y);
    fe_sub(&cross, &plus, &minus);
    fe_mul(&minus, &minus, &e->c24);
    fe_mul(&r->z, &cross, &e->a24);
    fe_mul(&r->x, &plus, &minus);
    fe_add(&r->z, &r->z, &minus);
    fe_mul(&r->z, &r->z, &cross);
}

/* P + Q. If their difference is infinity or has x = 0, the result is (0 : 0). */
static inline void yadd(point *r, const ypoint *p, const ypoint *q, const point *difference)
{
    fe u, v;
    fe_mul(&u, &p->y, &q->w);
    fe_mul(&v, &p->w, &q->y);
    fe_addsub(&u, &v, &u, &v);
    fe_sqr(&u, &u);
    fe_sqr(&v, &v);
    fe_mul(&u, &u, &difference->z);
    fe_mul(&r->z, &v, &difference->x);
    r->x = u;
}

static inline void multiple_dbl(multiple *r, const ypoint *p, const curve *e)
{
    ydbl(&r->x_form, p, e);
    ypoint_of(&r->y_form, &r->x_form);
}

static inline void multiple_add(multiple *r, const ypoint *p, const ypoint *q, const point *difference)
{
    yadd(&r->x_form, p, q, difference);
    ypoint_of(&r->y_form, &r->x_form);
}

static inline void xdbl(point *r, const point *p, const curve *e)
{
    ypoint operand;
    ypoint_of(&operand, p);
    ydbl(r, &operand, e);
}

static inline void xadd(point *r, const point *p, const point *q, const point *difference)
{
    ypoint left, right;
    ypoint_of(&left, p);
    ypoint_of(&right, q);
    yadd(r, &left, &right, difference);
}

/* (P, Q) = (2P, P + Q) */
static inline void xdbladd(point *p, point *q, const point *difference, const curve *e)
{
    ypoint left, right;
    ypoint_of(&left, p);
    ypoint_of(&right, q);
    yadd(q, &left, &right, difference);
    ydbl(p, &left, e);
}

/* j = 256 (A^2 - 3)^3 / (A^2 - 4), as (x : z). */
static inline void j_invariant(point *j, const curve *e)
{
    fe a_squared, c_squared, t;
    curve_numerator(&a_squared, e);
    fe_sqr(&a_squared, &a_squared);
    fe_sqr(&c_squared, &e->c24);
    fe_add(&t, &c_squared, &c_squared);
    fe_add(&t, &t, &c_squared);
    fe_sub(&t, &a_squared, &t);
    fe_sub(&j->z, &t, &c_squared);
    fe_sqr(&c_squared, &c_squared);
    fe_mul(&j->z, &j->z, &c_squared);
    fe_sqr(&j->x, &t);
    fe_mul(&j->x, &j->x, &t);
    for (int i = 0; i < 8; i++)
        fe_add(&j->x, &j->x, &j->x);
}

#endif
