/* Sums of products in lanes, whose columns are kept from overflowing. */
#ifndef VELUFORGE_IFMA_ACCUMULATOR_H
#define VELUFORGE_IFMA_ACCUMULATOR_H

#include "digits.h"

/* Moves the excess of each of an accumulator's columns one place up. Returns the new weight. */
OUT_OF_LINE uint64_t columns_lighten(uint64_t *t)
{
    vector carry = vector_zero();
    for (size_t i = 0; i < 2 * DIGITS - 1; i++) {
        vector column = digit_at(t, i);
        digit_put(t, i, vector_add(vector_digit(column), carry));
        carry = vector_right(column, DIGIT_BITS);
    }
    digit_put(t, 2 * DIGITS - 1, vector_add(digit_at(t, 2 * DIGITS - 1), carry));
    return 2;
}

/* t += a*b. Returns the new weight. */
static inline uint64_t columns_muladd(uint64_t *t, uint64_t weight, const uint64_t *a, const uint64_t *b)
{
    if (weight + PRODUCT_WEIGHT > MOST_WEIGHT)
        weight = columns_lighten(t);
    kernel_lanes_acc_muladd(t, a, b);
    return weight + PRODUCT_WEIGHT;
}

#endif
