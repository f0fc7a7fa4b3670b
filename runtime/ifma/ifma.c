/* The functions that the ifma back end adds to kernels.h. */
#include "queued_products.h"
#ifdef VELUFORGE_IFMA_MODEL
#include "assembly_model.h"
#endif

void PREFIXED(each_mul)(uint64_t *const r[], const uint64_t *const a[], const uint64_t *const b[], size_t count)
{
    REQUIRE(count >= 1 && count <= LANES);
    if (count >= MULS_IN_LANES_FROM)
        products_in_lanes(r, a, b, count);
    else
        products_in_turn(r, a, b, count);
}

void PREFIXED(each_sqr)(uint64_t *const r[], const uint64_t *const a[], size_t count)
{
    REQUIRE(count >= 1 && count <= LANES);
    if (count >= SQRS_IN_LANES_FROM)
        products_in_lanes(r, a, NULL, count);
    else
        products_in_turn(r, a, NULL, count);
}

void PREFIXED(each_dot)(uint64_t *const r[], const uint64_t *const a[], const uint64_t *const b[], size_t length,
    ptrdiff_t b_step, size_t count)
{
    REQUIRE(count >= 1 && count <= LANES && length >= 1);
    if (length == 1)
        PREFIXED(each_mul)(r, a, b, count);
    else
        dots_by_fastest(r, &(dot_products){a, b, length, count, b_step});
}

#if WIDE_PRODUCTS
_Static_assert(FP_ACC_WORDS > LANES * COLUMN_VECTORS, "an accumulator holds its columns and their weight");

void PREFIXED(fp_wide_mul)(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    wide_product t;
    wide_product_of(t.words, a, b);
    wide_reduce(r, t.words);
}

void PREFIXED(fp_wide_sqr)(uint64_t *r, const uint64_t *a)
{
    wide_product t;
    wide_square_of(t.words, a);
    wide_reduce(r, t.words);
}

void PREFIXED(fp_wide_acc_mul)(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    wide_product_of(t, a, b);
    WEIGHT_OF(t) = PRODUCT_WEIGHT;
}

void PREFIXED(fp_wide_acc_muladd)(uint64_t *t, const uint64_t *a, const uint64_t *b)
{
    wide_product product;
    wide_product_of(product.words, a, b);
    wide_acc_combine(t, t, product.words, PRODUCT_WEIGHT, 0);
}

void PREFIXED(fp_wide_acc_add)(uint64_t *t, const uint64_t *u, const uint64_t *v)
{
    wide_acc_combine(t, u, v, WEIGHT_OF(v), 0);
}

void PREFIXED(fp_wide_acc_sub)(uint64_t *t, const uint64_t *u, const uint64_t *v)
{
    wide_acc_combine(t, u, v, WEIGHT_OF(v), 1);
}

void PREFIXED(fp_wide_acc_reduce)(uint64_t *r, const uint64_t *t)
{
    wide_acc_reduce(r, t);
}
#endif
