/* Sutherland's supersingularity test: only on a supersingular curve does a path of 2-isogenies stay over F_p^2 for
 * long. It is never wrong and needs no factors of p + 1. For p = 3 mod 4; variable time. */
#ifndef VELUFORGE_PROTOCOL_SUTHERLAND_H
#define VELUFORGE_PROTOCOL_SUTHERLAND_H

#include "../base/context.h"
#include "../field/fp2.h"

/* y^2 = x^3 + a*x^2 + b*x, as a and the discriminant a^2 - 4b */
typedef struct {
    fp2 a, discriminant;
} two_torsion_model;

static inline void two_isogeny_step(two_torsion_model *out, const two_torsion_model *e, const fp2 *root)
{
    fp2 t;
    fp2_mul(&t, root, &e->a);
    fp2_sub(&out->discriminant, &e->discriminant, &t);
    for (int i = 0; i < 3; i++)
        fp2_add(&out->discriminant, &out->discriminant, &out->discriminant);
    fp2_add(&t, root, root);
    fp2_add(&t, &t, root);
    fp2_sub(&out->a, &e->a, &t);
}

/* For a non-singular curve with coefficient a in F_p. */
static int sutherland_test(const context *ctx, const fp *a)
{
    const unsigned length = FP_BITS / 2 + 3;
    two_torsion_model e, next;
    fp2 root;
    fp2_from_fp(&e.a, a);
    fp_from_word(&root.re, 4);
    fp2_sqr(&e.discriminant, &e.a);
    fp_sub(&e.discriminant.re, &e.discriminant.re, &root.re);

    /* With all its 2-torsion over F_p, the curve first steps to a neighbour without, so that the path descends. */
    fp2_sqrt(&root, &e.discriminant);
    if (fp_is_zero(&root.im)) {
        two_isogeny_step(&next, &e, &root);
        if (fp_is_square(&next.discriminant.re)) {
            fp2_neg(&root, &root);
            two_isogeny_step(&next, &e, &root);
        }
        e = next;
    }
    for (unsigned step = 0; step < length; step++) {
        if (!fp2_sqrt(&root, &e.discriminant))
            return ERROR_ORDINARY;
        two_isogeny_step(&e, &e, &root);
        if (report_progress(ctx, step, length))
            return ERROR_CANCELLED;
    }
    return OK;
}

#endif
