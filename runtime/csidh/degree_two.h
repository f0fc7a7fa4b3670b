/* CSURF's horizontal 2-isogenies, for p = 7 mod 8.
 *
 * Write the curve as (u : w) = (A + 2 : 4) with both squares, and take each root to be the one that is a
 * square. A step goes to (u + w + 2b : 4b) for b = sqrt(uw). Two steps cost a single power too: with u = s^4
 * and w = t^4 they go to ((s + t)^4 : 8st(s^2 + t^2)), where t changes sign if p = 7 mod 16. Exchanging w
 * with u - w, which is A - 2, reverses the direction.
 */
#ifndef VELUFORGE_CSIDH_DEGREE_TWO_H
#define VELUFORGE_CSIDH_DEGREE_TWO_H

#include "exchange_constants.h"

#include "../base/context.h"
#include "../curve/xonly.h"
#include "../field/fp_powers.h"

static inline void reverse_direction(curve *e, uint64_t mask)
{
    fe below;
    fe_sub(&below, &e->a24, &e->c24);
    fe_select(&e->c24, mask, &below, &e->c24);
}

static inline void scale_to_squares(curve *e)
{
    fe_mul(&e->a24, &e->a24, &e->c24);
    fe_sqr(&e->c24, &e->c24);
}

static inline void step_by_two(curve *out, const curve *e)
{
    fe root;
    fe_mul(&root, &e->a24, &e->c24);
    fp_root_of_square(&root, &root);
    fe_add(&root, &root, &root);
    fe_add(&out->a24, &e->a24, &e->c24);
    fe_add(&out->a24, &out->a24, &root);
    fe_add(&out->c24, &root, &root);
}

static inline void step_by_four(curve *out, const curve *e)
{
    /* Scaled by u^3, the curve has s = u. */
    fe t, sum, difference;
    fe_sqr(&t, &e->a24);
    fe_mul(&t, &t, &e->a24);
    fe_mul(&t, &t, &e->c24);
    fp_power(&t, &t, &CHAIN_FOURTH_ROOT);
    if (FP_MODULUS[0] % 16 == 7)
        fe_neg(&t, &t);
    fe_addsub(&sum, &difference, &e->a24, &t);
    for (int n = 0; n < 2; n++) {
        fe_sqr(&sum, &sum);
        fe_sqr(&difference, &difference);
    }
    out->a24 = sum;
    fe_sub(&out->c24, &sum, &difference);
}

/* Takes |exponent| steps, which is `most` at most. The time depends on `most` alone. */
static int act_by_degree_two(const context *ctx, curve *e, int32_t exponent, uint64_t most)
{
    uint64_t negative = word_sign_mask((uint64_t)exponent);
    uint64_t count = ((uint64_t)exponent ^ negative) - negative;
    curve next;
    if (!most)
        return OK;
    scale_to_squares(e);
    reverse_direction(e, negative);
    for (uint64_t pair = 0; pair < most / 2; pair++) {
        if (report_progress(ctx, 2 * pair, most))
            return ERROR_CANCELLED;
        step_by_four(&next, e);
        curve_select(e, word_mask(word_less(word_barrier(pair), count / 2)), &next, e);
    }
    step_by_two(&next, e);
    curve_select(e, word_mask(count & 1), &next, e);
    reverse_direction(e, negative);
    return OK;
}

#endif
