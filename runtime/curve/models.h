/* The Montgomery models of a curve, and the isomorphisms to them. The search takes variable time.
 *
 * For a root r of the cubic f and s^2 = f'(r), putting r + s*x for x turns f into s^3 * (x^3 + A*x^2 + x). So a curve
 * has up to six coefficients A.
 */
#ifndef VELUFORGE_CURVE_MODELS_H
#define VELUFORGE_CURVE_MODELS_H

#include "../poly/cubic_root.h"
#include "xy.h"

/* b*y^2 = x^3 + a2*x^2 + a4*x + a6, where a root of the right side stands for a6. */
typedef struct {
    fe b, a2, a4, root;
} cubic_curve;

static inline void isomorphism_apply(xy_point *p, const isomorphism *map)
{
    fe term;
    fe_mul(&term, &p->x, &map->y_slope);
    fe_add(&p->y, &p->y, &term);
    fe_mul(&term, &p->z, &map->y_offset);
    fe_add(&p->y, &p->y, &term);
    fe_mul(&p->y, &p->y, &map->y_scale);
    fe_mul(&term, &p->z, &map->x_shift);
    fe_sub(&p->x, &p->x, &term);
    fe_mul(&p->x, &p->x, &map->x_scale);
}

static inline void cubic_of(cubic_curve *r, const xy_curve *e)
{
    r->b = e->b;
    curve_to_a(&r->a2, &e->line);
    fe_set_one(&r->a4);
    fe_set_zero(&r->root);
}

/* The given root comes first. Returns how many the field has, or 0 if two are equal. */
static inline size_t all_roots(fe roots[3], const cubic_curve *e)
{
    /* The other two are those of x^2 + 2*half*x + product. */
    fe half, product, spread, slope;
    fe_add(&half, &e->a2, &e->root);
    fe_mul(&product, &half, &e->root);
    fe_add(&product, &product, &e->a4);
    fe_add(&slope, &half, &e->root);
    fe_mul(&slope, &slope, &e->root);
    fe_add(&slope, &slope, &product);
    FE(half)(&half, &half);
    fe_sqr(&spread, &half);
    fe_sub(&spread, &spread, &product);
    if (fe_is_zero(&spread) || fe_is_zero(&slope))
        return 0;
    roots[0] = e->root;
    if (!FE(sqrt)(&spread, &spread))
        return 1;
    fe_neg(&half, &half);
    fe_addsub(&roots[1], &roots[2], &half, &spread);
    return 3;
}

/* The first model with this b, and with this A unless that is null. A Montgomery curve's own A comes first. */
OUT_OF_LINE int find_model(xy_curve *model, isomorphism *map, const cubic_curve *e, const fe *b, const fe *wanted_a)
{
    fe roots[3], a, s, t;
    isomorphism found;
    size_t count = all_roots(roots, e);
    if (!count || fe_is_zero(&e->b) || fe_is_zero(b))
        return ERROR_SINGULAR;
    memset(&found, 0, sizeof found);
    for (size_t n = 0; n < 2 * count; n++) {
        found.x_shift = roots[n / 2];
        fe_add(&t, &found.x_shift, &found.x_shift);
        fe_add(&t, &t, &found.x_shift);
        fe_add(&a, &t, &e->a2);
        fe_add(&s, &a, &e->a2);
        fe_mul(&s, &s, &found.x_shift);
        fe_add(&s, &s, &e->a4);
        if (!FE(sqrt)(&s, &s))
            continue;
        if (n % 2)
            fe_neg(&s, &s);
        fe_inv(&found.x_scale, &s);
        fe_mul(&a, &a, &found.x_scale);
        /* The scale of y is a root of e->b / (b * s^3). */
        fe_pow_vartime(&t, &s, 3);
        fe_mul(&t, &t, b);
        fe_inv(&t, &t);
        fe_mul(&t, &t, &e->b);
        if ((!wanted_a || fe_equal(&a, wanted_a)) && FE(sqrt)(&found.y_scale, &t)) {
            model->b = *b;
            curve_from_a(&model->line, &a);
            *map = found;
            return OK;
        }
    }
    return wanted_a ? ERROR_NOT_ISOMORPHIC : ERROR_NO_MODEL;
}

/* For the coefficients a1, a2, a3, a4 and a6. Adding (a1*x + a3)/2 to y completes the square. */
static inline int model_of_weierstrass(xy_curve *model, isomorphism *map, const fe a[5], const fe *b)
{
    fe slope, offset, one;
    short_polynomial f;
    FE(half)(&slope, &a[0]);
    FE(half)(&offset, &a[2]);
    fe_set_one(&one);
    fe_sqr(&f.of[0], &offset);
    fe_add(&f.of[0], &f.of[0], &a[4]);
    fe_mul(&f.of[1], &slope, &a[2]);
    fe_add(&f.of[1], &f.of[1], &a[3]);
    fe_sqr(&f.of[2], &slope);
    fe_add(&f.of[2], &f.of[2], &a[1]);
    f.of[3] = one;
    fe_set_zero(&f.of[4]);

    cubic_curve e = {.b = one, .a2 = f.of[2], .a4 = f.of[1]};
    int status = cubic_root(&e.root, &f) ? find_model(model, map, &e, b, NULL) : ERROR_NO_MODEL;
    if (!status) {
        map->y_slope = slope;
        map->y_offset = offset;
    }
    return status;
}

#endif
