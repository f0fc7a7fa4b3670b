/* Eight numbers in lanes: to and from limbs, and what the assembly leaves to C. ifma_kernels.h has the
 * layout. */
#ifndef VELUFORGE_IFMA_DIGITS_H
#define VELUFORGE_IFMA_DIGITS_H

#include "ifma_constants.h"
#include "vector.h"

#define LANE_WORDS (LANES * DIGITS)
/* An accumulator's columns are below weight*D, but for the last, which the value bounds. */
#define PRODUCT_WEIGHT (2 * DIGITS)
#define MOST_WEIGHT 1023
/* So many products of numbers below 2p have a reduction that digits_shrink accepts. */
#define MOST_LANE_PRODUCTS 512

VECTOR_INLINE vector digit_at(const uint64_t *number, size_t i)
{
    return vector_load(number + LANES * i);
}

VECTOR_INLINE void digit_put(uint64_t *number, size_t i, vector x)
{
    vector_store(number + LANES * i, x);
}

/* The digits of x*2^HALF_SHIFT. The product of two such numbers, over Q, is that of the originals over R. */
VECTOR_INLINE void digits_from_limbs(uint64_t *r, const vector *limbs)
{
    digit_put(r, 0, vector_digit(vector_left(limbs[0], HALF_SHIFT)));
    UNROLLED
    for (size_t i = 1; i < DIGITS; i++) {
        size_t bit = DIGIT_BITS * i - HALF_SHIFT, limb = bit / 64, offset = bit % 64;
        vector digit = vector_right(limbs[limb], offset);
        if (offset + DIGIT_BITS > 64 && limb + 1 < FP_LIMBS)
            digit = vector_or(digit, vector_left(limbs[limb + 1], 64 - offset));
        digit_put(r, i, vector_digit(digit));
    }
}

/* The same from `count` elements. The other lanes repeat the first. */
OUT_OF_LINE void digits_gather(uint64_t *r, const uint64_t *const elements[], size_t count)
{
    vector limbs[LANES * VECTORS_FOR(FP_LIMBS)];
    UNROLLED
    for (size_t start = 0; start < FP_LIMBS; start += LANES) {
        UNROLLED
        for (size_t k = 0; k < LANES; k++)
            limbs[start + k] = vector_load_first(elements[k < count ? k : 0] + start, FP_LIMBS - start);
        vector_transpose(limbs + start);
    }
    digits_from_limbs(r, limbs);
}

/* The same with one element in every lane. */
OUT_OF_LINE void digits_repeat(uint64_t *r, const uint64_t *element)
{
    vector limbs[FP_LIMBS];
    UNROLLED
    for (size_t j = 0; j < FP_LIMBS; j++)
        limbs[j] = vector_all(element[j]);
    digits_from_limbs(r, limbs);
}

/* Turns signed columns into digits. The last keeps the sign and all that is left. */
VECTOR_INLINE void columns_carry(vector x[DIGITS])
{
    UNROLLED
    for (size_t i = 0; i < DIGITS - 1; i++) {
        x[i + 1] = vector_add(x[i + 1], vector_right_signed(x[i], DIGIT_BITS));
        x[i] = vector_digit(x[i]);
    }
}

/* Takes `modulus` from the lanes that are at least that. x may be signed columns, if not `carried`; it
 * ends as digits. */
VECTOR_INLINE void columns_trim(vector x[DIGITS], const uint64_t *modulus, int carried)
{
    vector less[DIGITS];
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++)
        less[i] = vector_sub(x[i], vector_all(modulus[i]));
    columns_carry(less);
    if (!carried)
        columns_carry(x);
    vector below = vector_right_signed(less[DIGITS - 1], 63);
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++)
        x[i] = vector_select(below, x[i], less[i]);
}

/* Writes the first `count` lanes of a, which is below 2p, as elements below p. */
OUT_OF_LINE void digits_scatter(uint64_t *const elements[], const uint64_t *a, size_t count)
{
    vector x[DIGITS], limbs[LANES * VECTORS_FOR(FP_LIMBS)];
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++)
        x[i] = digit_at(a, i);
    columns_trim(x, MODULUS_DIGITS, 1);
    UNROLLED
    for (size_t j = 0; j < LANES * VECTORS_FOR(FP_LIMBS); j++) {
        size_t i = 64 * j / DIGIT_BITS, filled = DIGIT_BITS - 64 * j % DIGIT_BITS;
        limbs[j] = vector_zero();
        if (j >= FP_LIMBS)
            continue;
        limbs[j] = vector_or(vector_right(x[i], DIGIT_BITS - filled), vector_left(x[i + 1], filled));
        if (filled + DIGIT_BITS < 64 && i + 2 < DIGITS)
            limbs[j] = vector_or(limbs[j], vector_left(x[i + 2], filled + DIGIT_BITS));
    }
    UNROLLED
    for (size_t start = 0; start < FP_LIMBS; start += LANES) {
        vector_transpose(limbs + start);
        UNROLLED
        for (size_t k = 0; k < LANES; k++) {
            if (k < count)
                vector_store_first(elements[k] + start, limbs[start + k], FP_LIMBS - start);
        }
    }
}

/* Takes a reduction below 2^10*p to one below 2p. The quotient by p comes from the top bits, and is at
 * most one short. */
OUT_OF_LINE void digits_shrink(uint64_t *r)
{
#if FP_BITS < 40
    vector top = vector_left(digit_at(r, 0), 40 - FP_BITS);
#else
    size_t first = (FP_BITS - 40) / DIGIT_BITS, offset = (FP_BITS - 40) % DIGIT_BITS;
    vector top = vector_right(digit_at(r, first), offset);
    if (first + 1 < DIGITS)
        top = vector_or(top, vector_left(digit_at(r, first + 1), DIGIT_BITS - offset));
#endif
    vector quotient = vector_right(vector_mul_high(vector_zero(), top, vector_all(MODULUS_RECIPROCAL)), 39);
    vector x[DIGITS], high = vector_zero();
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++) {
        x[i] = vector_sub(digit_at(r, i), vector_mul_low(high, quotient, vector_all(MODULUS_DIGITS[i])));
        high = vector_mul_high(vector_zero(), quotient, vector_all(MODULUS_DIGITS[i]));
    }
    x[DIGITS - 1] = vector_sub(x[DIGITS - 1], vector_left(high, DIGIT_BITS));
    columns_carry(x);
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++)
        digit_put(r, i, x[i]);
}

#endif
