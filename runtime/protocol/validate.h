/* Is a curve supersingular, and is it a public key of this scheme? Variable time; the curve is public. */
#ifndef VELUFORGE_PROTOCOL_VALIDATE_H
#define VELUFORGE_PROTOCOL_VALIDATE_H

#include "product_tree.h"
#include "sutherland.h"

/* OK, ERROR_SINGULAR or ERROR_ORDINARY */
static inline int check_supersingular(const context *ctx, const fp *a, unsigned test)
{
    curve e;
    curve_from_a(&e, a);
    if (test > TEST_SUTHERLAND)
        return ERROR_ARGUMENT;
    if (curve_is_singular(&e))
        return ERROR_SINGULAR;
    int status = test == TEST_SUTHERLAND ? UNDECIDED : product_tree_test(ctx, &e);
    return status == UNDECIDED ? sutherland_test(ctx, a) : status;
}

/* On the surface A + 2 and A - 2 are both squares; on the floor just one is. */
static inline int check_level(const fp *a)
{
    fp two, above, below;
    fp_from_word(&two, 2);
    fp_addsub(&above, &below, a, &two);
    uint64_t first = fp_is_square(&above), second = fp_is_square(&below);
    return (KEYS_ON_SURFACE ? first & second : first ^ second) ? OK : ERROR_LEVEL;
}

static inline int read_public_key(const context *ctx, fp *a, const uint8_t *public_key)
{
    if (!fp_from_montgomery_bytes(a, public_key))
        return ERROR_ENCODING;
    int status = check_supersingular(ctx, a, TEST_AUTO);
    /* For p = 3 mod 8 every supersingular Montgomery curve is on the floor. */
    return status || FP_MODULUS[0] % 8 == 3 ? status : check_level(a);
}

#endif
