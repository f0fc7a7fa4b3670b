/* The routines of ifma_kernels.h in C on vector.h, for the model. */
#ifndef VELUFORGE_IFMA_ASSEMBLY_MODEL_H
#define VELUFORGE_IFMA_ASSEMBLY_MODEL_H

#include "../base/scratch.h"
#include "digits.h"

static void model_add_product(uint64_t *t, size_t column, vector a, vector b)
{
    digit_put(t, column, vector_mul_low(digit_at(t, column), a, b));
    digit_put(t, column + 1, vector_mul_high(digit_at(t, column + 1), a, b));
}

/* Traps, in a checked build, unless `count` words are below 2^bits. */
static void model_require_below(const uint64_t *words, size_t count, unsigned bits)
{
    (void)words, (void)bits;
    for (size_t i = 0; i < count; i++)
        REQUIRE(words[i] >> bits == 0);
}

void kernel_lanes_acc_muladd(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    model_require_below(t, 2 * LANE_WORDS, 63);
    model_require_below(a, LANE_WORDS, DIGIT_BITS);
    model_require_below(b, LANE_WORDS, DIGIT_BITS);
    for (size_t j = 0; j < DIGITS; j++) {
        for (size_t i = 0; i < DIGITS; i++)
            model_add_product(t, i + j, digit_at(a, i), digit_at(b, j));
    }
}

void kernel_lanes_acc_mul(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    memset(t, 0, 2 * LANE_WORDS * sizeof *t);
    kernel_lanes_acc_muladd(t, a, b);
}

void kernel_lanes_acc_reduce(uint64_t *r, const uint64_t *t, uint64_t *work)
{
    uint64_t sum[2 * LANE_WORDS];
    model_require_below(t, 2 * LANE_WORDS, 63);
    memcpy(sum, t, sizeof sum);
    for (size_t j = 0; j < 2 * DIGITS - 1; j++) {
        if (j < DIGITS) {
            digit_put(work, j, vector_mul_low(vector_zero(), digit_at(sum, j), vector_all(DIGIT_FACTOR)));
            for (size_t i = 0; i < DIGITS; i++)
                model_add_product(sum, i + j, vector_all(MODULUS_DIGITS[i]), digit_at(work, j));
        }
        digit_put(sum, j + 1, vector_add(digit_at(sum, j + 1), vector_right(digit_at(sum, j), DIGIT_BITS)));
        digit_put(sum, j, vector_digit(digit_at(sum, j)));
    }
    memcpy(r, sum + LANE_WORDS, LANE_WORDS * sizeof *r);
}

void kernel_lanes_mul(uint64_t *r, const uint64_t *a, const uint64_t *b, uint64_t *work)
{
    uint64_t t[2 * LANE_WORDS];
    kernel_lanes_acc_mul(t, a, b);
    kernel_lanes_acc_reduce(r, t, work);
}

void kernel_lanes_sqr(uint64_t *r, const uint64_t *a, uint64_t *work)
{
    kernel_lanes_mul(r, a, a, work);
}

#ifdef FOLDED_ROWS
#include "wide.h"

/* Adds `row` times the low 52 bits of `digit` to the columns from t on, of which it touches one beyond the
 * row. */
static void model_add_row(uint64_t *t, const uint64_t *row, uint64_t digit)
{
    for (size_t v = 0; v < DIGIT_VECTORS; v++) {
        digit_put(t, v, vector_mul_low(digit_at(t, v), digit_at(row, v), vector_all(digit)));
        digit_put(t + 1, v, vector_mul_high(digit_at(t + 1, v), digit_at(row, v), vector_all(digit)));
    }
}

void kernel_wide_acc_mul(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    uint64_t sum[LANES * (COLUMN_VECTORS + 1)] = {0};
    model_require_below(a, DIGITS, DIGIT_BITS);
    model_require_below(b, DIGITS, DIGIT_BITS);
    model_require_below(a + DIGITS, LANES * DIGIT_VECTORS - DIGITS, 0);
    for (size_t j = 0; j < DIGITS; j++)
        model_add_row(sum + j, a, b[j]);
    memcpy(t, sum, sizeof(wide_product));
}

void kernel_wide_acc_sqr(uint64_t *t, const uint64_t *a)
{
    kernel_wide_acc_mul(t, a, a);
}

void kernel_wide_acc_reduce(uint64_t *r, const uint64_t *t)
{
    uint64_t sum[LANES * DIGIT_VECTORS + 2] = {0}, carry = 0;
    model_require_below(t, 2 * DIGITS + 1, 63);
    for (size_t i = 0, row = 0; i < 2 * DIGITS + 2; i++) {
        uint64_t column = (i <= 2 * DIGITS ? t[i] : 0) + carry;
        carry = 0;
        if (i >= DIGITS - 2 && i < DIGITS - 2 + KEPT_COLUMNS) {
            sum[i - (DIGITS - 2)] += column;
        } else {
            model_add_row(sum, FOLD_ROWS[row++], column);
            carry = column >> DIGIT_BITS;
        }
    }
    for (size_t i = 0; i < 2; i++) {
        model_add_row(sum + i, MODULUS_DIGITS, sum[i] * DIGIT_FACTOR);
        sum[i + 1] += sum[i] >> DIGIT_BITS;
    }
    memcpy(r, sum + 2, sizeof(wide));
}
#endif

#endif
