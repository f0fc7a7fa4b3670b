/* The Weil and reduced Tate pairings of any order n, for any points. The time depends on n alone.
 *
 * The cubical ladder goes to [n]P for odd n, which gives the square of a pairing. For even n it goes to [n/2]P, and a
 * translation by that point of order 2 gives the pairing itself. The ladder cannot divide by infinity or by T = (0, 0),
 * so the results for those have closed forms, which are selected by masks.
 */
#ifndef VELUFORGE_PAIRING_PAIRINGS_H
#define VELUFORGE_PAIRING_PAIRINGS_H

#include "../base/declassify.h"
#include "../curve/xy.h"
#include "../field/elements.h"
#include "cubical.h"

#define MOST_PAIRED (MOST_COMPANIONS + 1)

typedef struct {
    fe x, inverse_x;                /* both 0 for infinity and T */
    uint64_t is_infinity, is_origin; /* masks */
} paired_point;

/* Two or three points. The pair of the numbers i < j has the number i + j - 1. */
typedef struct {
    fe a24;
    paired_point points[MOST_PAIRED], differences[MOST_PAIRED];
    size_t count;
} paired_points;

static inline size_t pair_count(size_t points)
{
    return points * (points - 1) / 2;
}

OUT_OF_LINE void prepare_pairing(paired_points *r, const xy_point *const *points, size_t count, const xy_curve *e)
{
    size_t total = count + pair_count(count);
    fe products[2 * MOST_PAIRED + 1], inverses[2 * MOST_PAIRED + 1];
    paired_point *each[2 * MOST_PAIRED];
    for (size_t n = 0; n < total; n++) {
        xy_point p = *points[n < count ? n : (n - count) / 2];
        if (n >= count)
            xy_sub(&p, &p, points[n == count ? 1 : 2], e);
        each[n] = n < count ? &r->points[n] : &r->differences[n - count];
        each[n]->is_infinity = fe_is_zero(&p.z);
        each[n]->is_origin = fe_is_zero(&p.x) & ~each[n]->is_infinity;
        fe_sqr(&each[n]->x, &p.x);
        fe_sqr(&each[n]->inverse_x, &p.z);
        fe_mul(&products[n], &p.x, &p.z);
    }
    products[total] = e->line.c24;
    fe_inv_many(inverses, products, total + 1);
    for (size_t n = 0; n < total; n++) {
        fe_mul(&each[n]->x, &each[n]->x, &inverses[n]);
        fe_mul(&each[n]->inverse_x, &each[n]->inverse_x, &inverses[n]);
    }
    fe_mul(&r->a24, &e->line.a24, &inverses[total]);
    r->count = count;
}

/* Takes one point, with all others as its companions, through the odd part of n. */
OUT_OF_LINE void walk_odd_part(cubical_ladder *l, const paired_points *given, size_t own, const integer *n)
{
    cubical_start(l, &given->a24, &given->points[own].x, &given->points[own].inverse_x);
    for (size_t other = 0; other < given->count; other++) {
        if (other == own)
            continue;
        companion *c = &l->companions[l->count++];
        cubical_lift(&c->value, &given->points[other].x);
        c->inverse_x[0] = &given->points[other].inverse_x;
        c->inverse_x[1] = &given->differences[own + other - 1].inverse_x;
    }
    for (size_t index = n->bits, twos = integer_twos(n); index-- > twos;)
        cubical_step(l, (unsigned)scalar_bit(n->bytes, index), 1);
}

static inline void walk_twos(cubical_ladder *l, const integer *n)
{
    for (size_t twos = integer_twos(n); twos > 1; twos--)
        cubical_step(l, 0, 0);
}

/* A mask: did the walk of P end at infinity or at T? */
OUT_OF_LINE uint64_t ends_at_special_point(const cubical_ladder *l, const paired_point *p)
{
    return fe_is_zero(&l->pair[0].x) | fe_is_zero(&l->pair[0].z) | p->is_infinity | p->is_origin;
}

/* The factors by which the walk, once translated by its end, has scaled infinity, and each companion's z. Returns a
 * mask: does n kill P? This ends the ladder. */
OUT_OF_LINE uint64_t finish_walk(fe *own, fe *others, cubical_ladder *l, const paired_point *p, const integer *n)
{
    const point *end = &l->pair[0];
    fe signed_x, term;
    fe_neg(&signed_x, &end->x);
    fe_select(&signed_x, ends_at_special_point(l, p), &end->x, &signed_x);
    for (size_t index = 0; index < l->count; index++) {
        fe_mul(&others[index], &l->companions[index].value.x, &end->z);
        fe_mul(&term, &l->companions[index].value.z, &signed_x);
        fe_add(&others[index], &others[index], &term);
    }
    fe_sqr(own, &end->x);
    fe_sqr(&term, &end->z);
    fe_neg(&signed_x, &term);
    fe_select(&term, ends_at_special_point(l, p), &term, &signed_x);
    fe_add(own, own, &term);

    uint64_t is_even = word_mask(1 ^ scalar_bit(n->bytes, 0));
    l->count = 0;
    if (is_even)
        cubical_step(l, 0, 0);
    uint64_t is_killed = word_select(p->is_origin, is_even, p->is_infinity | fe_is_zero(&l->pair[0].z));
    wipe(l, sizeof *l);
    return is_killed;
}

/* For odd n, the n-th root of unity whose square is r. */
OUT_OF_LINE void undo_square(fe *r, const integer *n)
{
    integer half = *n, two;
    fe power;
    if (!scalar_bit(n->bytes, 0))
        return;
    half.bytes[0]--;
    integer_set(&two, 2);
    integer_divide(&half, &half, &two);
    fe_pow(&power, r, half.bytes, half.bits);
    fe_mul(r, r, &power);
}

static inline void negate_if(fe *r, uint64_t mask)
{
    fe opposite;
    fe_neg(&opposite, r);
    fe_select(r, mask, &opposite, r);
}

/* The pairing of each pair of two or three points of E[n]. They share their doublings. */
OUT_OF_LINE int weil_pairings(fe *values, const xy_point *const *points, size_t count, const integer *n,
                              const xy_curve *e)
{
    paired_points given;
    fe own[MOST_PAIRED], others[MOST_PAIRED][MOST_COMPANIONS], one;
    uint64_t is_killed = UINT64_MAX, is_special[MOST_PAIRED];
    prepare_pairing(&given, points, count, e);
    for (size_t index = 0; index < count; index++) {
        cubical_ladder l;
        walk_odd_part(&l, &given, index, n);
        walk_twos(&l, n);
        is_special[index] = ends_at_special_point(&l, &given.points[index]);
        is_killed &= finish_walk(&own[index], others[index], &l, &given.points[index], n);
    }
    int status = declassified(is_killed, PUBLIC_ORDER, 0) ? OK : ERROR_POINT_ORDER;
    fe_set_one(&one);
    for (size_t pair = 0; pair < pair_count(count) && !status; pair++) {
        size_t i = pair / 2, j = pair + 1 - i;
        const paired_point *p = &given.points[i], *q = &given.points[j], *d = &given.differences[pair];
        fe *value = &values[pair];
        fe_mul(value, &others[j][i], &own[i]);
        fe_inv(value, value);
        fe_mul(value, value, &others[i][j - 1]);
        fe_mul(value, value, &own[j]);
        undo_square(value, n);
        /* e(T, Q) is -1 just if [n/2]Q is another point of order 2. */
        uint64_t is_trivial = p->is_infinity | q->is_infinity | d->is_infinity;
        uint64_t has_origin = (p->is_origin | q->is_origin | d->is_origin) & ~is_trivial;
        fe_select(value, is_trivial | has_origin, &one, value);
        negate_if(value, has_origin & ~(is_special[i] & is_special[j]));
    }
    wipe(&given, sizeof given);
    return status;
}

/* Under the mask, r becomes P, or P + T if `shifted`, times the scale. */
OUT_OF_LINE void replace_companion(point *r, uint64_t mask, const point *p, uint64_t shifted, const fe *scale)
{
    point moved;
    fe_mul(&moved.x, &p->x, scale);
    fe_mul(&moved.z, &p->z, scale);
    fe_swap(&moved.x, &moved.z, shifted);
    point_select(r, mask, &moved, r);
}

/* To the power (q - 1)/n. Returns whether n divides q - 1. */
static inline int reduce_pairing(fe *r, const integer *n)
{
    integer exponent;
    integer_beside_p(&exponent, 1);
    if (FE_PARTS == 2 && integer_divide(&exponent, &exponent, n)) {
        fe inverse;
        fe_inv(&inverse, r);
        fp_neg(FE_PART(r, 1), FE_PART(r, 1));
        fe_mul(r, r, &inverse);
    } else {
        unit_count(&exponent);
        if (!integer_divide(&exponent, &exponent, n))
            return 0;
    }
    fe_pow(r, r, exponent.bytes, exponent.bits);
    return 1;
}

/* For P in E[n] and any Q.
 *
 * For even n the ladder's result is off by the quadratic character of `skew`: the z of P - Q times the x of infinity,
 * over the z of P and of Q, where infinity's x should be b. */
static inline int tate_pairing(fe *value, const xy_point *first, const xy_point *second, const integer *n,
                               const xy_curve *e)
{
    paired_points given;
    cubical_ladder l;
    fe own, result, skew, one, t;
    const paired_point *p = &given.points[0], *q = &given.points[1], *d = &given.differences[0];
    point *sum = &l.companions[0].value;
    prepare_pairing(&given, (const xy_point *[]){first, second}, 2, e);
    fe_set_one(&one);

    /* If Q is P or P + T, [k]P + Q comes from [k + 1]P. If it is T, from [k]P. */
    walk_odd_part(&l, &given, 0, n);
    fe_select(&t, d->is_origin, &q->x, &one);
    replace_companion(sum, d->is_infinity | d->is_origin, &l.pair[1], d->is_origin, &t);
    walk_twos(&l, n);
    quarter_of(&t, &one);
    replace_companion(sum, q->is_origin, &l.pair[0], UINT64_MAX, &t);
    uint64_t is_killed = finish_walk(&own, &result, &l, p, n);

    fe_add(&result, &result, &result);
    fe_add(&result, &result, &result);
    fe_inv(&own, &own);
    fe_mul(&result, &result, &own);
    uint64_t is_trivial = p->is_infinity | q->is_infinity;
    fe_select(&result, is_trivial | p->is_origin, &one, &result);
    int status = reduce_pairing(&result, n) ? OK : ERROR_NO_ROOTS;
    undo_square(&result, n);
    if (!scalar_bit(n->bytes, 0)) {
        fe_select(&skew, p->is_origin | d->is_origin, &q->x, &one);
        fe_select(&skew, q->is_origin, &p->x, &skew);
        fe_mul(&skew, &skew, &e->b);
        negate_if(&result, ~(fe_is_square(&skew) | is_trivial | d->is_infinity));
    }
    if (!declassified(is_killed, PUBLIC_ORDER, 0))
        status = ERROR_POINT_ORDER;
    if (!status)
        *value = result;
    wipe(&given, sizeof given);
    return status;
}

#endif
