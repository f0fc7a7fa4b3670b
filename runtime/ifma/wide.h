/* One element across lanes: from limbs to the wide routines of ifma_kernels.h and back. */
#ifndef VELUFORGE_IFMA_WIDE_H
#define VELUFORGE_IFMA_WIDE_H

#include "digits.h"

#define LIMB_VECTORS VECTORS_FOR(FP_LIMBS)
#define DIGIT_VECTORS VECTORS_FOR(DIGITS)
#define COLUMN_VECTORS VECTORS_FOR(2 * DIGITS + 1)

typedef struct {
    _Alignas(64) uint64_t words[LANES * DIGIT_VECTORS];
} wide;

typedef struct {
    _Alignas(64) uint64_t words[LANES * COLUMN_VECTORS];
} wide_product;

/* Where digit k of vector v begins, in limbs that follow a vector of zeros; and where limb k of vector v
 * does. */
#define DIGIT_START(k, v) (64 * LANES + DIGIT_BITS * (LANES * (v) + (k)) - HALF_SHIFT)
#define LIMB_START(k, v) (64 * (LANES * (v) + (k)))
#define LIMB_OF_DIGIT(k, v) (DIGIT_START(k, v) / 64)
#define OFFSET_OF_DIGIT(k, v) (DIGIT_START(k, v) % 64)
#define DIGIT_OF_LIMB(k, v) (LIMB_START(k, v) / DIGIT_BITS)
#define OFFSET_OF_LIMB(k, v) (LIMB_START(k, v) % DIGIT_BITS)
#define ONES_FROM(k, first) (-((k) >= (first)))

/* The words of x at `indices` + `step`. They rise from `first` + `step` to `last` + `step`, by at most 9
 * in all. */
VECTOR_INLINE vector words_at(const vector *x, vector indices, size_t first, size_t last, size_t step)
{
    size_t v = (first + step) / LANES;
    indices = vector_add(indices, vector_all(step - LANES * v));
    vector words = vector_pick(x[v], x[v + 1], indices);
    if ((last + step) / LANES == v + 2)
        words = vector_pick(words, x[v + 2], vector_of(0, 1, 2, 3, 4, 5, 6, LANES));
    return words;
}

/* The digits of a*2^HALF_SHIFT. */
OUT_OF_LINE void wide_from_limbs(wide *r, const uint64_t *a)
{
    vector limbs[LIMB_VECTORS + 4];
    UNROLLED
    for (size_t v = 0; v < LIMB_VECTORS + 4; v++) {
        size_t start = LANES * (v - 1);
        limbs[v] = v && v <= LIMB_VECTORS ? vector_load_first(a + start, FP_LIMBS - start) : vector_zero();
    }
    UNROLLED
    for (size_t v = 0; v < DIGIT_VECTORS; v++) {
        vector indices = VECTOR_BY(LIMB_OF_DIGIT, v), offsets = VECTOR_BY(OFFSET_OF_DIGIT, v);
        vector low = words_at(limbs, indices, LIMB_OF_DIGIT(0, v), LIMB_OF_DIGIT(LANES - 1, v), 0);
        vector high = words_at(limbs, indices, LIMB_OF_DIGIT(0, v), LIMB_OF_DIGIT(LANES - 1, v), 1);
        high = vector_left_each(high, vector_sub(vector_all(64), offsets));
        digit_put(r->words, v, vector_digit(vector_or(vector_right_each(low, offsets), high)));
    }
}

/* `high` moved up a lane, with the last lane of `low` beneath it. */
VECTOR_INLINE vector words_up(vector low, vector high)
{
    return vector_pick(low, high, vector_of(7, 8, 9, 10, 11, 12, 13, 14));
}

/* Turns columns into digits. After one round of carries a word passes on at most 1, and adding the set of
 * words that do so to the set of full ones ripples those carries as a scalar addition does. */
VECTOR_INLINE void wide_carry(vector x[DIGIT_VECTORS])
{
    enum { GROUP = 7 };
    uint64_t over[DIGIT_VECTORS / GROUP + 1] = {0}, full[DIGIT_VECTORS / GROUP + 1] = {0}, sum = 0;
    vector below = vector_zero();
    UNROLLED
    for (size_t v = 0; v < DIGIT_VECTORS; v++) {
        vector excess = vector_right(x[v], DIGIT_BITS);
        x[v] = vector_add(vector_digit(x[v]), words_up(below, excess));
        below = excess;
        over[v / GROUP] |= vector_less(vector_all(DIGIT_MASK), x[v]) << LANES * (v % GROUP);
        full[v / GROUP] |= vector_equal(vector_all(DIGIT_MASK), x[v]) << LANES * (v % GROUP);
    }
    UNROLLED
    for (size_t v = 0; v < DIGIT_VECTORS; v++) {
        if (v % GROUP == 0)
            sum = 2 * over[v / GROUP] + full[v / GROUP] + (sum >> LANES * GROUP);
        x[v] = vector_digit(vector_sub(x[v], vector_mask((sum ^ full[v / GROUP]) >> LANES * (v % GROUP))));
    }
}

/* The limbs of a mod p, for columns whose value is below 2p. */
OUT_OF_LINE void wide_to_limbs(uint64_t *r, const wide *a)
{
    vector x[DIGIT_VECTORS + 3], less[DIGIT_VECTORS];
    UNROLLED
    for (size_t v = 0; v < DIGIT_VECTORS; v++) {
        x[v] = digit_at(a->words, v);
        less[v] = vector_add(x[v], digit_at(HALF_Q_LESS_P_DIGITS, v));
    }
    wide_carry(x);
    wide_carry(less);
    /* The bit for Q/2 is set if a is at least p. */
    vector top = vector_pick(less[DIGIT_VECTORS - 1], vector_zero(), vector_all((DIGITS - 1) % LANES));
    vector too_large = vector_right_signed(vector_left(top, 64 - DIGIT_BITS), 63);
    vector half_q = vector_left(VECTOR_BY(ONES_FROM, (DIGITS - 1) % LANES), DIGIT_BITS - 1);
    less[DIGIT_VECTORS - 1] = vector_and(less[DIGIT_VECTORS - 1], vector_xor(half_q, vector_all(UINT64_MAX)));
    UNROLLED
    for (size_t v = 0; v < DIGIT_VECTORS + 3; v++)
        x[v] = v < DIGIT_VECTORS ? vector_select(too_large, less[v], x[v]) : vector_zero();
    UNROLLED
    for (size_t v = 0; v < LIMB_VECTORS; v++) {
        vector indices = VECTOR_BY(DIGIT_OF_LIMB, v), offsets = VECTOR_BY(OFFSET_OF_LIMB, v);
        size_t first = DIGIT_OF_LIMB(0, v), last = DIGIT_OF_LIMB(LANES - 1, v);
        vector limbs = vector_right_each(words_at(x, indices, first, last, 0), offsets);
        UNROLLED
        for (size_t step = 1; step < 3; step++) {
            vector shifts = vector_sub(vector_all(DIGIT_BITS * step), offsets);
            limbs = vector_or(limbs, vector_left_each(words_at(x, indices, first, last, step), shifts));
        }
        vector_store_first(r + LANES * v, limbs, FP_LIMBS - LANES * v);
    }
}

static inline void wide_product_of(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    wide x, y;
    wide_from_limbs(&x, a);
    wide_from_limbs(&y, b);
    kernel_wide_acc_mul(t, x.words, y.words);
}

static inline void wide_square_of(uint64_t *t, const uint64_t *a)
{
    wide x;
    wide_from_limbs(&x, a);
    kernel_wide_acc_sqr(t, x.words);
}

static inline void wide_reduce(uint64_t *r, const uint64_t *t)
{
    wide x;
    kernel_wide_acc_reduce(x.words, t);
    wide_to_limbs(r, &x);
}

/* An accumulator is COLUMN_VECTORS vectors of signed columns, each at most weight*D in size, and then that
 * weight. */
#define WEIGHT_OF(t) ((t)[LANES * COLUMN_VECTORS])

/* t = u + v or u - v, where v has the given weight. */
VECTOR_INLINE void wide_acc_combine(uint64_t *t, const uint64_t *u, const uint64_t *v, uint64_t weight,
                                    int subtract)
{
    vector x[COLUMN_VECTORS], below = vector_zero();
    weight += WEIGHT_OF(u);
    UNROLLED
    for (size_t i = 0; i < COLUMN_VECTORS; i++)
        x[i] = subtract ? vector_sub(digit_at(u, i), digit_at(v, i))
                        : vector_add(digit_at(u, i), digit_at(v, i));
    if (weight > MOST_WEIGHT) {
        weight = 2;
        UNROLLED
        for (size_t i = 0; i < COLUMN_VECTORS; i++) {
            /* Column 2m has nowhere to carry to, and stays below 2^30 in size. */
            vector keep = i + 1 < COLUMN_VECTORS ? vector_zero() : VECTOR_BY(ONES_FROM, 2 * DIGITS % LANES);
            vector low = vector_and(x[i], vector_or(keep, vector_all(DIGIT_MASK)));
            vector excess = vector_right_signed(vector_xor(x[i], low), DIGIT_BITS);
            x[i] = vector_add(low, words_up(below, excess));
            below = excess;
        }
    }
    UNROLLED
    for (size_t i = 0; i < COLUMN_VECTORS; i++)
        digit_put(t, i, x[i]);
    WEIGHT_OF(t) = weight;
}

/* Adds a multiple of p whose columns are all about 2^62, which makes those of t positive, and reduces the
 * sum. */
static inline void wide_acc_reduce(uint64_t *r, const uint64_t *t)
{
    wide_product positive;
    UNROLLED
    for (size_t i = 0; i < COLUMN_VECTORS; i++)
        digit_put(positive.words, i, vector_add(digit_at(t, i), digit_at(POSITIVE_ZERO_COLUMNS, i)));
    wide_reduce(r, positive.words);
}

#endif
