/* Sutherland's supersingularity test: only on a supersingular curve does a path of 2-isogenies stay over
 * F_p^2 for long. It is never wrong and needs no factors of p + 1. For p = 3 mod 4; variable time. */
#ifndef VELUFORGE_SUPERSINGULAR_SUTHERLAND_H
#define VELUFORGE_SUPERSINGULAR_SUTHERLAND_H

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

static inline void two_torsion_model_of(two_torsion_model *e, const fp2 *a)
{
    fp four;
    fp_from_word(&four, 4);
    e->a = *a;
    fp2_sqr(&e->discriminant, a);
    fp_sub(&e->discriminant.re, &e->discriminant.re, &four);
}

/* Extends each path by `length` steps. None turns back, since the dual's kernel is always (0, 0). */
static int follow_paths(const context *ctx, two_torsion_model *paths, size_t count, unsigned length)
{
    for (unsigned step = 0; step < length; step++) {
        for (two_torsion_model *e = paths; e < paths + count; e++) {
            fp2 root;
            if (!fp2_sqrt(&root, &e->discriminant))
                return ERROR_ORDINARY;
            two_isogeny_step(e, e, &root);
        }
        if (report_progress(ctx, step, length))
            return ERROR_CANCELLED;
    }
    return OK;
}

/* Over F_p the descending direction is known, and a volcano is half as deep. */
static int sutherland_over_fp(const context *ctx, two_torsion_model *e, fp2 *root)
{
    /* With all its 2-torsion over F_p, the curve first steps to a neighbour without. */
    if (fp_is_zero(&root->im)) {
        two_torsion_model next;
        two_isogeny_step(&next, e, root);
        if (fp_is_square(&next.discriminant.re)) {
            fp2_neg(root, root);
            two_isogeny_step(&next, e, root);
        }
        *e = next;
    }
    return follow_paths(ctx, e, 1, FP_BITS / 2 + 3);
}

/* For a non-singular curve. Of the three paths from an ordinary one, at least one descends. */
static int sutherland_test(const context *ctx, const fp2 *a)
{
    two_torsion_model e, paths[3];
    fp2 root;
    two_torsion_model_of(&e, a);
    if (!fp2_sqrt(&root, &e.discriminant))
        return ERROR_ORDINARY;
    if (fp_is_zero(&a->im))
        return sutherland_over_fp(ctx, &e, &root);
    two_isogeny_step(&paths[0], &e, &root);
    fp2_neg(&root, &root);
    two_isogeny_step(&paths[1], &e, &root);
    /* The quotient by (0, 0) has a = -2A and the discriminant 16. */
    fp2_add(&paths[2].a, a, a);
    fp2_neg(&paths[2].a, &paths[2].a);
    fp2_set_zero(&paths[2].discriminant);
    fp_from_word(&paths[2].discriminant.re, 16);
    return follow_paths(ctx, paths, 3, FP_BITS + 2);
}

#endif
