/* Eight elements of F_p in lanes: an instance of field/fe.h with FE(name) = lanes_##name. It differs in
 * three ways.
 *
 * A mask has bit k for lane k; bits from 8 on are 0 in a result and ignored in an argument. An accumulator
 * holds at most MOST_LANE_PRODUCTS products. A lane holds x*Q mod p only below 2p, so equal elements need
 * not have equal bytes.
 */
#ifndef VELUFORGE_IFMA_ELEMENTS_H
#define VELUFORGE_IFMA_ELEMENTS_H

#include "library.h"

#include "../field/fp_powers.h"
#include "accumulator.h"

/* A unit in which every object can be aligned to 64 bytes is faster if it says so. */
#ifndef LANES_ALIGNMENT
#define LANES_ALIGNMENT 8
#endif

typedef struct {
    _Alignas(LANES_ALIGNMENT) uint64_t words[LANE_WORDS];
} lanes;

/* Its value is at least 0 and at most products*4p^2. */
typedef struct {
    _Alignas(LANES_ALIGNMENT) uint64_t words[2 * LANE_WORDS];
    uint64_t weight, products, padding[LANES - 2];
} lanes_acc;

static inline void lanes_set_zero(lanes *r)
{
    memset(r, 0, sizeof *r);
}

static inline void lanes_set_digits(lanes *r, const uint64_t *digits)
{
    for (size_t i = 0; i < DIGITS; i++)
        digit_put(r->words, i, vector_all(digits[i]));
}

static inline void lanes_set_one(lanes *r)
{
    lanes_set_digits(r, ONE_DIGITS);
}

static inline void lanes_mul(lanes *r, const lanes *a, const lanes *b)
{
    _Alignas(64) uint64_t work[LANE_WORDS];
    COUNT(mul, LANES);
    kernel_lanes_mul(r->words, a->words, b->words, work);
}

static inline void lanes_sqr(lanes *r, const lanes *a)
{
    _Alignas(64) uint64_t work[LANE_WORDS];
    COUNT(sqr, LANES);
    kernel_lanes_sqr(r->words, a->words, work);
}

OUT_OF_LINE void lanes_gather(lanes *r, const fp *const elements[LANES])
{
    _Alignas(64) lanes factor;
    const uint64_t *limbs[LANES];
    for (size_t k = 0; k < LANES; k++)
        limbs[k] = elements[k]->limbs;
    digits_gather(r->words, limbs, LANES);
    lanes_set_digits(&factor, INTO_LANES_DIGITS);
    lanes_mul(r, r, &factor);
}

OUT_OF_LINE void lanes_scatter(fp r[LANES], const lanes *a)
{
    _Alignas(64) lanes x;
    uint64_t *limbs[LANES];
    for (size_t k = 0; k < LANES; k++)
        limbs[k] = r[k].limbs;
    lanes_set_digits(&x, OUT_OF_LANES_DIGITS);
    lanes_mul(&x, &x, a);
    digits_scatter(limbs, x.words, LANES);
}

VECTOR_INLINE void lanes_put(lanes *r, const vector x[DIGITS])
{
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++)
        digit_put(r->words, i, x[i]);
}

/* The digits of a + b or of a - b, below 2p. */
VECTOR_INLINE void lanes_combine(vector x[DIGITS], const lanes *a, const lanes *b, int subtract)
{
    COUNT(add, LANES);
    UNROLLED
    for (size_t i = 0; i < DIGITS; i++) {
        vector term = digit_at(b->words, i);
        if (subtract)
            term = vector_sub(vector_all(TWICE_MODULUS_DIGITS[i]), term);
        x[i] = vector_add(digit_at(a->words, i), term);
    }
    columns_trim(x, TWICE_MODULUS_DIGITS, 0);
}

OUT_OF_LINE void lanes_add(lanes *r, const lanes *a, const lanes *b)
{
    vector x[DIGITS];
    lanes_combine(x, a, b, 0);
    lanes_put(r, x);
}

OUT_OF_LINE void lanes_sub(lanes *r, const lanes *a, const lanes *b)
{
    vector x[DIGITS];
    lanes_combine(x, a, b, 1);
    lanes_put(r, x);
}

OUT_OF_LINE void lanes_addsub(lanes *sum, lanes *difference, const lanes *a, const lanes *b)
{
    vector x[DIGITS], y[DIGITS];
    REQUIRE(sum != difference);
    lanes_combine(x, a, b, 0);
    lanes_combine(y, a, b, 1);
    lanes_put(sum, x);
    lanes_put(difference, y);
}

static inline void lanes_neg(lanes *r, const lanes *a)
{
    static const _Alignas(64) lanes zero;
    lanes_sub(r, &zero, a);
}

OUT_OF_LINE uint64_t lanes_is_zero(const lanes *a)
{
    vector from_zero = vector_zero(), from_p = vector_zero();
    for (size_t i = 0; i < DIGITS; i++) {
        from_zero = vector_or(from_zero, digit_at(a->words, i));
        from_p = vector_or(from_p, vector_xor(digit_at(a->words, i), vector_all(MODULUS_DIGITS[i])));
    }
    return word_barrier(vector_equal(vector_min(from_zero, from_p), vector_zero()));
}

static inline uint64_t lanes_equal(const lanes *a, const lanes *b)
{
    _Alignas(64) lanes difference;
    lanes_sub(&difference, a, b);
    return lanes_is_zero(&difference);
}

OUT_OF_LINE void lanes_select(lanes *r, uint64_t mask, const lanes *if_set, const lanes *if_clear)
{
    vector chosen = vector_mask(mask);
    for (size_t i = 0; i < DIGITS; i++)
        digit_put(r->words, i,
                  vector_select(chosen, digit_at(if_set->words, i), digit_at(if_clear->words, i)));
}

OUT_OF_LINE void lanes_swap(lanes *a, lanes *b, uint64_t mask)
{
    vector chosen = vector_mask(mask);
    for (size_t i = 0; i < DIGITS; i++) {
        vector first = digit_at(a->words, i), second = digit_at(b->words, i);
        digit_put(a->words, i, vector_select(chosen, second, first));
        digit_put(b->words, i, vector_select(chosen, first, second));
    }
}

/* One inversion serves all eight. A lane that is zero stands aside, so that it cannot spoil the others. */
OUT_OF_LINE void lanes_inv(lanes *r, const lanes *a)
{
    fp x[LANES], before[LANES], inverse = FP_ONE;
    const fp *results[LANES];
    uint64_t zeros = lanes_is_zero(a);
    lanes_scatter(x, a);
    for (size_t k = 0; k < LANES; k++) {
        fp_select(&x[k], word_mask(zeros >> k & 1), &FP_ONE, &x[k]);
        before[k] = inverse;
        fp_mul(&inverse, &inverse, &x[k]);
    }
    fp_inv(&inverse, &inverse);
    for (size_t k = LANES; k-- > 0;) {
        static const fp zero;
        fp_mul(&before[k], &before[k], &inverse);
        fp_mul(&inverse, &inverse, &x[k]);
        fp_select(&before[k], word_mask(zeros >> k & 1), &zero, &before[k]);
        results[k] = &before[k];
    }
    lanes_gather(r, results);
}

OUT_OF_LINE uint64_t lanes_is_square(const lanes *a)
{
    fp x[LANES];
    uint64_t squares = 0;
    lanes_scatter(x, a);
    for (size_t k = 0; k < LANES; k++)
        squares |= (fp_is_square(&x[k]) & 1) << k;
    return squares;
}

static inline void lanes_acc_clear(lanes_acc *t)
{
    memset(t, 0, sizeof *t);
}

static inline void lanes_acc_mul(lanes_acc *t, const lanes *a, const lanes *b)
{
    COUNT(acc_mul, LANES);
    kernel_lanes_acc_mul(t->words, a->words, b->words);
    t->weight = PRODUCT_WEIGHT;
    t->products = 1;
}

static inline void lanes_acc_muladd(lanes_acc *t, const lanes *a, const lanes *b)
{
    COUNT(acc_mul, LANES);
    t->weight = columns_muladd(t->words, t->weight, a->words, b->words);
    t->products++;
}

OUT_OF_LINE void lanes_acc_add(lanes_acc *t, const lanes_acc *u, const lanes_acc *v)
{
    COUNT(acc_add, LANES);
    for (size_t i = 0; i < 2 * DIGITS; i++)
        digit_put(t->words, i, vector_add(digit_at(u->words, i), digit_at(v->words, i)));
    t->products = u->products + v->products;
    t->weight = u->weight + v->weight;
    if (t->weight > MOST_WEIGHT)
        t->weight = columns_lighten(t->words);
}

/* Adds 4p^2 for each product of v, to stay above 0. */
OUT_OF_LINE void lanes_acc_sub(lanes_acc *t, const lanes_acc *u, const lanes_acc *v)
{
    COUNT(acc_add, LANES);
    vector carry = vector_zero();
    uint64_t taken = v->products;
    for (size_t i = 0; i < 2 * DIGITS; i++) {
        vector column = vector_sub(digit_at(u->words, i), digit_at(v->words, i));
        column = vector_add(vector_add(column, vector_all(taken * LARGEST_PRODUCT_DIGITS[i])), carry);
        carry = vector_right_signed(column, DIGIT_BITS);
        digit_put(t->words, i, i + 1 < 2 * DIGITS ? vector_digit(column) : column);
    }
    t->products = u->products + taken;
    t->weight = 1;
}

static inline void lanes_acc_reduce(lanes *r, const lanes_acc *t)
{
    _Alignas(64) uint64_t work[LANE_WORDS];
    COUNT(acc_reduce, LANES);
    REQUIRE(t->products <= MOST_LANE_PRODUCTS);
    kernel_lanes_acc_reduce(r->words, t->words, work);
    if (t->products > LANE_PRODUCTS_BELOW_2P)
        digits_shrink(r->words);
}

#endif
