/* Exports the ifma back end's field functions, for tests. */
#include "runtime/ifma/elements.h"

#define UNARY(name, result, operand) \
    void call_##name(result *r, const operand *a) { name(r, a); }
#define BINARY(name, result, operand) \
    void call_##name(result *r, const operand *a, const operand *b) { name(r, a, b); }
/* The names lanes_mul and so on are taken by the exports of the assembly. */
#define INSTANCE(f)                                                                                  \
    size_t f##_acc_words(void) { return sizeof(f##_acc) / 8; }                                      \
    void bound_##f##_mul(f *r, const f *a, const f *b) { f##_mul(r, a, b); }                        \
    void bound_##f##_sqr(f *r, const f *a) { f##_sqr(r, a); }                                       \
    void bound_##f##_acc_clear(f##_acc *t) { f##_acc_clear(t); }                                    \
    void bound_##f##_acc_mul(f##_acc *t, const f *a, const f *b) { f##_acc_mul(t, a, b); }          \
    void bound_##f##_acc_muladd(f##_acc *t, const f *a, const f *b) { f##_acc_muladd(t, a, b); }    \
    void bound_##f##_acc_add(f##_acc *t, f##_acc *u, f##_acc *v) { f##_acc_add(t, u, v); }          \
    void bound_##f##_acc_sub(f##_acc *t, f##_acc *u, f##_acc *v) { f##_acc_sub(t, u, v); }          \
    void bound_##f##_acc_reduce(f *r, const f##_acc *t) { f##_acc_reduce(r, t); }

INSTANCE(fp)
INSTANCE(lanes)
BINARY(lanes_add, lanes, lanes)
BINARY(lanes_sub, lanes, lanes)
UNARY(lanes_neg, lanes, lanes)
UNARY(lanes_inv, lanes, lanes)
UNARY(lanes_scatter, fp, lanes)

void call_lanes_gather(lanes *r, const fp *a)
{
    lanes_gather(r, (const fp *const[]){a, a + 1, a + 2, a + 3, a + 4, a + 5, a + 6, a + 7});
}

void call_lanes_set_zero(lanes *r) { lanes_set_zero(r); }
void call_lanes_set_one(lanes *r) { lanes_set_one(r); }
void call_lanes_addsub(lanes *s, lanes *d, const lanes *a, const lanes *b) { lanes_addsub(s, d, a, b); }
int call_lanes_equal(const lanes *a, const lanes *b) { return (int)lanes_equal(a, b); }
int call_lanes_is_zero(const lanes *a) { return (int)lanes_is_zero(a); }
int call_lanes_is_square(const lanes *a) { return (int)lanes_is_square(a); }
void call_lanes_select(lanes *r, int mask, const lanes *a, const lanes *b) { lanes_select(r, mask, a, b); }
void call_lanes_swap(lanes *a, lanes *b, int mask) { lanes_swap(a, b, mask); }

void call_mul_each(uint64_t **r, const uint64_t **a, const uint64_t **b, int count)
{
    kernel_mul_each(r, a, b, count);
}

void call_sqr_each(uint64_t **r, const uint64_t **a, int count)
{
    kernel_sqr_each(r, a, count);
}

void call_dot_each(uint64_t **r, const uint64_t **a, const uint64_t **b, int length, int step, int count)
{
    kernel_dot_each(r, a, b, length, step, count);
}

#if WIDE_PRODUCTS
#include "runtime/ifma/wide.h"

void call_wide_to_limbs(uint64_t *r, const uint64_t *columns)
{
    wide a;
    memcpy(&a, columns, sizeof a);
    wide_to_limbs(r, &a);
}
#endif
