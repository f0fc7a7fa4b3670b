/* Is a curve supersingular, by the test asked for or the fastest one? Variable time; the curve is public. */
#ifndef VELUFORGE_SUPERSINGULAR_CHOICE_OF_TEST_H
#define VELUFORGE_SUPERSINGULAR_CHOICE_OF_TEST_H

#include "doliskani.h"
#include "point_order.h"
#include "product_tree.h"
#include "sutherland.h"

/* OK, ERROR_SINGULAR or ERROR_ORDINARY, unless the call fails. */
static inline int check_supersingular_over_fp2(const context *ctx, const fp2 *a, unsigned test)
{
    two_torsion_model e;
    if (test != TEST_AUTO && test != TEST_SUTHERLAND && test != TEST_DOLISKANI)
        return ERROR_ARGUMENT;
    two_torsion_model_of(&e, a);
    if (fp2_is_zero(&e.discriminant))
        return ERROR_SINGULAR;
    return test == TEST_SUTHERLAND ? sutherland_test(ctx, a) : doliskani_test(ctx, a);
}

static inline int check_supersingular(const context *ctx, const fp *a, unsigned test)
{
    if (test == TEST_AUTO || test == TEST_PRODUCT_TREE || test == TEST_RANDOM_POINT) {
        curve e;
        curve_from_a(&e, a);
        if (curve_is_singular(&e))
            return ERROR_SINGULAR;
        if (test == TEST_AUTO && POINT_ORDER_SUFFICES) {
            uint64_t passing = ~UINT64_C(0);
            int failure = point_order_test(ctx, &e, &passing);
            return failure || passing ? failure : ERROR_ORDINARY;
        }
        int status = order_test(ctx, &e, test != TEST_RANDOM_POINT);
        if (status != UNDECIDED)
            return status;
        test = test == TEST_AUTO && FP_BITS > 64 ? TEST_DOLISKANI : TEST_SUTHERLAND;
    }
    fp2 lifted;
    fp2_from_fp(&lifted, a);
    return check_supersingular_over_fp2(ctx, &lifted, test);
}

#endif
