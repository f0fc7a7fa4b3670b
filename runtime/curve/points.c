/* The public functions of full points and of models, over the field of the instance that comes before this file. */
#include "../base/context.h"
#include "models.h"

/* Half of all x have a point, and at least half of all draws are below p. */
#define MOST_POINT_DRAWS 4096

void FE_PREFIXED(xy_curve_from_a)(xy_curve *r, const fe *a)
{
    curve_from_a(&r->line, a);
    fe_set_one(&r->b);
}

void FE_PREFIXED(xy_curve_twist)(xy_curve *r, const xy_curve *e)
{
    r->line = e->line;
    fe_mul(&r->b, &e->b, &FE_NON_SQUARE);
}

int FE_PREFIXED(xy_check)(const xy_point *p, const xy_curve *e)
{
    uint64_t is_singular = curve_is_singular(&e->line) | fe_is_zero(&e->b);
    return error_unless(~is_singular, ERROR_SINGULAR) +
           error_unless(is_singular | xy_is_on_curve(p, e), ERROR_NOT_ON_CURVE);
}

void FE_PREFIXED(xy_set_infinity)(xy_point *r)
{
    xy_set_infinity(r);
}

int FE_PREFIXED(xy_lift)(xy_point *r, const point *p, const xy_curve *e)
{
    return error_unless(xy_lift(r, p, e), ERROR_NOT_ON_CURVE);
}

int FE_PREFIXED(xy_random_vartime)(const context *ctx, xy_point *r, const xy_curve *e)
{
    for (unsigned draws = 0; draws < MOST_POINT_DRAWS; draws++) {
        uint8_t bytes[sizeof(fe) + 1];
        point drawn;
        xy_point lifted;
        if (random_bytes(ctx, bytes, sizeof bytes))
            break;
        for (size_t n = 0; n < sizeof(fe); n++)
            bytes[n] &= (uint8_t)((1u << smaller(8, FP_BITS - smaller(FP_BITS, n % FP_BYTES * 8))) - 1);
        fe_set_one(&drawn.z);
        if (FE(from_bytes)(&drawn.x, bytes) && xy_lift(&lifted, &drawn, e)) {
            *r = lifted;
            if (bytes[sizeof(fe)] & 1)
                xy_neg(r, r);
            return OK;
        }
    }
    return ERROR_RANDOM;
}

void FE_PREFIXED(xy_to_x)(point *r, const xy_point *p)
{
    xy_to_x(r, p);
}

void FE_PREFIXED(xy_to_triple)(point triple[3], const xy_point *p, const xy_point *q, const xy_curve *e)
{
    xy_point difference;
    xy_sub(&difference, p, q, e);
    xy_to_x(&triple[0], p);
    xy_to_x(&triple[1], q);
    xy_to_x(&triple[2], &difference);
}

int FE_PREFIXED(xy_equal)(const xy_point *p, const xy_point *q)
{
    return (int)(xy_equal(p, q) & 1);
}

void FE_PREFIXED(xy_neg)(xy_point *r, const xy_point *p)
{
    xy_neg(r, p);
}

void FE_PREFIXED(xy_add)(xy_point *r, const xy_point *p, const xy_point *q, const xy_curve *e)
{
    xy_add(r, p, q, e);
}

void FE_PREFIXED(xy_sub)(xy_point *r, const xy_point *p, const xy_point *q, const xy_curve *e)
{
    xy_sub(r, p, q, e);
}

void FE_PREFIXED(xy_mul)(xy_point *r, const xy_point *p, const uint8_t *scalar, size_t bits, const xy_curve *e)
{
    xy_mul(r, p, scalar, bits, e);
}

void FE_PREFIXED(xy_combine)(xy_point *r, const xy_point *p, const uint8_t *a, const xy_point *q, const uint8_t *b,
    size_t bits, const xy_curve *e)
{
    xy_point terms[2];
    xy_mul(&terms[0], p, a, bits, e);
    xy_mul(&terms[1], q, b, bits, e);
    xy_add(r, &terms[0], &terms[1], e);
    wipe(terms, sizeof terms);
}

void FE_PREFIXED(isomorphism_apply)(xy_point *points, size_t count, const isomorphism *map)
{
    for (size_t n = 0; n < count; n++)
        isomorphism_apply(&points[n], map);
}

int FE_PREFIXED(isomorphism_vartime)(isomorphism *map, const xy_curve *from, const xy_curve *to)
{
    cubic_curve source, target;
    xy_curve model;
    if (curve_is_singular(&from->line) || curve_is_singular(&to->line))
        return ERROR_SINGULAR;
    cubic_of(&source, from);
    cubic_of(&target, to);
    return find_model(&model, map, &source, &target.b, &target.a2);
}

int FE_PREFIXED(model_vartime)(xy_curve *model, isomorphism *map, const xy_curve *e, const fe *b)
{
    cubic_curve source;
    if (curve_is_singular(&e->line))
        return ERROR_SINGULAR;
    cubic_of(&source, e);
    return find_model(model, map, &source, b, NULL);
}

int FE_PREFIXED(from_weierstrass_vartime)(xy_curve *model, isomorphism *map, const fe a[5], const fe *b)
{
    return model_of_weierstrass(model, map, a, b);
}
