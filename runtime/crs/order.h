/* Does a curve have the number of points that the spec's trace gives? */
#ifndef VELUFORGE_CRS_ORDER_H
#define VELUFORGE_CRS_ORDER_H

#include "crs_constants.h"

#include "../curve/ladder.h"
#include "../field/fp_powers.h"
#include "../random/draws.h"

/* 1 if x is on the curve, -1 if it is on the twist, and 0 if it has order 2. */
static int side_of(const fp *x, const fp *a)
{
    fp f;
    fp_add(&f, x, a);
    fp_mul(&f, &f, x);
    fp_add(&f, &f, &FP_ONE);
    fp_mul(&f, &f, x);
    return fp_legendre(&f);
}

static int count_points(const fp *a)
{
    int64_t trace = 0;
    fp x = {{0}};
    for (uint64_t n = 0; n < FP_MODULUS[0]; n++, fp_add(&x, &x, &FP_ONE))
        trace -= side_of(&x, a);
    return trace == SMALL_TRACE ? OK : ERROR_CURVE_ORDER;
}

/* Each round tests one point of the curve and one of its twist. ORDER_ROUNDS is 0 for a prime small enough to
 * count. */
static int check_order(const context *ctx, const fp *a)
{
    curve e;
    curve_from_a(&e, a);
    if (curve_is_singular(&e))
        return ERROR_SINGULAR;
    if (!ORDER_ROUNDS)
        return count_points(a);
    shake draws;
    int status = draws_start(&draws, ctx, a, sizeof *a, 1);
    if (status)
        return status;
    for (int draw = 0; draw < 2 * ORDER_ROUNDS; draw++) {
        point p = {.z = FP_ONE};
        do
            draw_element(&p.x, &draws);
        while (side_of(&p.x, a) != (draw % 2 ? -1 : 1));
        xmul_vartime(&p, &p, GROUP_ORDERS[draw % 2], 8 * sizeof *GROUP_ORDERS, &e);
        if (!fp_is_zero(&p.z))
            return ERROR_CURVE_ORDER;
    }
    return OK;
}

#endif
