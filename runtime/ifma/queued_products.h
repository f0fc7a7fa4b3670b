/* Up to eight independent products of elements in limbs, in lanes or one by one. kernels.h has the
 * contracts. */
#ifndef VELUFORGE_IFMA_QUEUED_PRODUCTS_H
#define VELUFORGE_IFMA_QUEUED_PRODUCTS_H

#include "library.h"

#include "../field/fp.h"
#include "accumulator.h"
#if WIDE_PRODUCTS
#include "wide.h"
#endif

/* r[k] = a[k]*b[k], or a[k]^2 if b is null. */
static inline void products_in_lanes(uint64_t *const r[], const uint64_t *const a[],
                                     const uint64_t *const b[], size_t count)
{
    _Alignas(64) uint64_t x[LANE_WORDS], y[LANE_WORDS], work[LANE_WORDS];
    digits_gather(x, a, count);
    if (b) {
        digits_gather(y, b, count);
        kernel_lanes_mul(x, x, y, work);
    } else {
        kernel_lanes_sqr(x, x, work);
    }
    digits_scatter(r, x, count);
}

#if WIDE_PRODUCTS
/* The same a stage at a time, so that the processor has other work while each waits for its last step. */
static inline void products_in_turn(uint64_t *const r[], const uint64_t *const a[], const uint64_t *const b[],
                                    size_t count)
{
    wide x[LANES], y[LANES];
    wide_product t[LANES];
    for (size_t k = 0; k < count; k++) {
        wide_from_limbs(&x[k], a[k]);
        if (b)
            wide_from_limbs(&y[k], b[k]);
    }
    for (size_t k = 0; k < count; k++) {
        if (b)
            kernel_wide_acc_mul(t[k].words, x[k].words, y[k].words);
        else
            kernel_wide_acc_sqr(t[k].words, x[k].words);
    }
    for (size_t k = 0; k < count; k++)
        kernel_wide_acc_reduce(x[k].words, t[k].words);
    for (size_t k = 0; k < count; k++)
        wide_to_limbs(r[k], &x[k]);
}
#else
static inline void products_in_turn(uint64_t *const r[], const uint64_t *const a[], const uint64_t *const b[],
                                    size_t count)
{
    uint64_t held[LANES - 1][FP_LIMBS];
    for (size_t k = 0; k < count; k++) {
        uint64_t *result = k + 1 < count ? held[k] : r[k];
        if (b)
            kernel_mul(result, a[k], b[k]);
        else
            kernel_sqr(result, a[k]);
    }
    for (size_t k = 0; k + 1 < count; k++)
        memcpy(r[k], held[k], sizeof held[k]);
}
#endif

typedef struct {
    const uint64_t *const *a, *const *b;
    size_t length, count;
    ptrdiff_t b_step;
} dot_products;

static inline void dots_in_turn(uint64_t results[][FP_LIMBS], const dot_products *dots)
{
    _Alignas(64) uint64_t t[FP_ACC_WORDS];
    for (size_t k = 0; k < dots->count; k++) {
        FASTEST(acc_mul)(t, dots->a[k], dots->b[k]);
        for (ptrdiff_t i = 1; i < (ptrdiff_t)dots->length; i++)
            FASTEST(acc_muladd)(t, dots->a[k] + FP_LIMBS * i, dots->b[k] + FP_LIMBS * i * dots->b_step);
        FASTEST(acc_reduce)(results[k], t);
    }
}

/* Lane g*count + k takes term `first` + g of sum k, or zero past the end. `shared` says that all lanes are
 * alike. */
static inline void gather_terms(uint64_t *r, const uint64_t *const arrays[], ptrdiff_t step, size_t first,
                                const dot_products *dots, int shared)
{
    static const uint64_t zero[FP_LIMBS];
    if (shared) {
        digits_repeat(r, arrays[0] + FP_LIMBS * (ptrdiff_t)first * step);
        return;
    }
    const uint64_t *terms[LANES];
    size_t used = 0;
    for (size_t i = first; used + dots->count <= LANES; i++) {
        for (size_t k = 0; k < dots->count; k++)
            terms[used++] = i < dots->length ? arrays[k] + FP_LIMBS * (ptrdiff_t)i * step : zero;
    }
    digits_gather(r, terms, used);
}

static inline int all_the_same(const uint64_t *const arrays[], size_t count)
{
    size_t k = 1;
    while (k < count && arrays[k] == arrays[0])
        k++;
    return k == count;
}

/* Each sum is dealt out to `groups` lanes. Lane g*count + k of r is a share of sum k, from term `first` up
 * to `end`. */
static inline void dot_shares(uint64_t *const r[], const dot_products *dots, size_t groups, size_t first,
                              size_t end)
{
    _Alignas(64) uint64_t x[2][LANE_WORDS], y[2][LANE_WORDS], t[2 * LANE_WORDS];
    int shared_a = groups == 1 && all_the_same(dots->a, dots->count);
    int shared_b = groups == 1 && all_the_same(dots->b, dots->count);
    uint64_t weight = PRODUCT_WEIGHT;
    /* The conversions run a step ahead of the products. */
    for (size_t i = first, turn = 0; i < end + groups; i += groups, turn ^= 1) {
        if (i < end) {
            gather_terms(x[turn], dots->a, 1, i, dots, shared_a);
            gather_terms(y[turn], dots->b, dots->b_step, i, dots, shared_b);
        }
        if (i == first + groups)
            kernel_lanes_acc_mul(t, x[!turn], y[!turn]);
        else if (i > first)
            weight = columns_muladd(t, weight, x[!turn], y[!turn]);
    }
    kernel_lanes_acc_reduce(x[0], t, y[0]);
    if (end - first > groups * LIMB_PRODUCTS_BELOW_2P)
        digits_shrink(x[0]);
    digits_scatter(r, x[0], groups * dots->count);
}

static inline void dots_in_lanes(uint64_t *const r[], const dot_products *dots, size_t groups)
{
    size_t most = groups * MOST_LANE_PRODUCTS, count = dots->count;
    if (groups == 1 && dots->length <= most) {
        dot_shares(r, dots, 1, 0, dots->length);
        return;
    }
    uint64_t shares[LANES][FP_LIMBS], sums[LANES][FP_LIMBS], *to[LANES];
    for (size_t first = 0; first < dots->length; first += most) {
        for (size_t lane = 0; lane < LANES; lane++)
            to[lane] = first == 0 && lane < count ? sums[lane] : shares[lane];
        size_t end = smaller(first + most, dots->length);
        dot_shares(to, dots, groups, first, end);
        for (size_t g = first == 0; g < groups; g++) {
            for (size_t k = 0; k < count; k++)
                kernel_add(end == dots->length && g + 1 == groups ? r[k] : sums[k], sums[k],
                           shares[g * count + k]);
        }
    }
}

static inline void dots_by_fastest(uint64_t *const r[], const dot_products *dots)
{
    size_t count = dots->count, groups = LANES / count;
    if (dots->length >= DOTS_IN_LANES_FROM[count - 1]) {
        dots_in_lanes(r, dots, groups);
        return;
    }
    uint64_t results[LANES][FP_LIMBS];
    dots_in_turn(results, dots);
    for (size_t k = 0; k < count; k++)
        memcpy(r[k], results[k], sizeof results[k]);
}

#endif
