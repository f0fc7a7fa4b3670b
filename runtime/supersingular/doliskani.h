/* Doliskani's supersingularity test, for p = 3 mod 4 and a curve over F_p^2: the p-th division polynomial
 * squares to 1 just if the curve is supersingular, and one ladder evaluates it. An ordinary curve passes a
 * draw with probability 1/p at most. */
#ifndef VELUFORGE_SUPERSINGULAR_DOLISKANI_H
#define VELUFORGE_SUPERSINGULAR_DOLISKANI_H

#include "../field/fp2.h"
#include "../random/draws.h"

#define DOLISKANI_DRAWS (128 / (FP_BITS - 1) + 1)

typedef struct {
    fp2 x, z;
} fp2_ratio;

/* (P, Q) = (2P, P + Q) for the difference (u : 1). The test reads the projective factor of just these
 * formulas. */
static void doliskani_step(fp2_ratio *p, fp2_ratio *q, const fp2 *u, const fp2 *a24, int a_is_real)
{
    fp2 plus, minus, cross;
    fp2_addsub(&plus, &minus, &p->x, &p->z);
    fp2_addsub(&q->x, &q->z, &q->x, &q->z);
    fp2_mul(&q->x, &q->x, &minus);
    fp2_mul(&q->z, &q->z, &plus);
    fp2_addsub(&q->x, &q->z, &q->x, &q->z);
    fp2_sqr(&q->x, &q->x);
    fp2_sqr(&q->z, &q->z);
    fp2_mul(&q->z, &q->z, u);

    fp2_sqr(&plus, &plus);
    fp2_sqr(&minus, &minus);
    fp2_sub(&cross, &plus, &minus);
    fp2_mul(&p->x, &plus, &minus);
    if (a_is_real)
        fp2_mul_by_fp(&p->z, &cross, &a24->re);
    else
        fp2_mul(&p->z, &cross, a24);
    fp2_add(&p->z, &p->z, &minus);
    fp2_mul(&p->z, &p->z, &cross);
}

static inline void fp2_quadruple(fp2 *a)
{
    fp2_add(a, a, a);
    fp2_add(a, a, a);
}

/* Is [p](u : 1) = (uZ : Z) with 4uZ = (4*conjugate(u))^(2^FP_BITS)? */
static int doliskani_draw(const context *ctx, const fp2 *u, const fp2 *a24)
{
    fp2_ratio pair[2];
    fp2_set_one(&pair[0].x);
    fp2_set_zero(&pair[0].z);
    pair[1] = (fp2_ratio){*u, pair[0].x};
    int a_is_real = fp_is_zero(&a24->im) != 0;
    for (unsigned index = FP_BITS; index-- > 0;) {
        unsigned bit = modulus_bit(index);
        doliskani_step(&pair[bit], &pair[1 - bit], u, a24, a_is_real);
        if (index % 64 == 0 && report_progress(ctx, FP_BITS - index, FP_BITS))
            return ERROR_CANCELLED;
    }
    fp2 scaled, expected = *u;
    fp2_mul(&scaled, &pair[0].z, u);
    if (!fp2_equal(&scaled, &pair[0].x))
        return ERROR_ORDINARY;
    fp2_quadruple(&scaled);
    fp_neg(&expected.im, &expected.im);
    fp2_quadruple(&expected);
    for (unsigned index = 0; index < FP_BITS; index++)
        fp2_sqr(&expected, &expected);
    return fp2_equal(&scaled, &expected) ? OK : ERROR_ORDINARY;
}

/* For a non-singular curve. */
static int doliskani_test(const context *ctx, const fp2 *a)
{
    shake draws;
    fp2 a24, u;
    fp2_half(&a24, a);
    fp_add(&a24.re, &a24.re, &FP_ONE);
    fp2_half(&a24, &a24);
    int status = draws_start(&draws, ctx, a, sizeof *a, 1);
    for (unsigned draw = 0; draw < DOLISKANI_DRAWS && !status; draw++) {
        /* Every curve passes for u = 0, 1 and -1. */
        draw_element(&u.re, &draws);
        do
            draw_element(&u.im, &draws);
        while (fp_is_zero(&u.im));
        status = doliskani_draw(ctx, &u, &a24);
    }
    return status;
}

#endif
