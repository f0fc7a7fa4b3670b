/* F_(p^d) as an instance of the runtime, for any d up to FQ_CAPACITY. fe.h has the contracts, but this is
 * variable time.
 *
 * An element carries its field, so that one unit serves every degree. It also carries its length, so that a
 * curve's constants, which lie in F_p and need no field, cost d products each and not d^2.
 */
#ifndef VELUFORGE_CRS_FQ_H
#define VELUFORGE_CRS_FQ_H

#include "../field/fp_bytes.h"
#include "../field/fp_powers.h"
#include "extension.h"

typedef struct {
    const extension *field; /* may be null if top is 0 */
    size_t top;             /* the coefficients above this one count as 0 */
    fp at[FQ_CAPACITY];
} fq;

typedef struct {
    const extension *field;
    size_t top;
    fp_acc at[FQ_CAPACITY];
} fq_acc;

static inline void fq_from_fp(fq *r, const fp *a)
{
    r->field = NULL;
    r->top = 0;
    r->at[0] = *a;
}

static inline const fp *fq_coefficient(const fq *a, size_t k)
{
    static const fp zero;
    return k <= a->top ? &a->at[k] : &zero;
}

static inline void fq_set_zero(fq *r)
{
    fq_from_fp(r, &(const fp){{0}});
}

static inline void fq_set_one(fq *r)
{
    fq_from_fp(r, &FP_ONE);
}

#define FQ_FIELD_OF(a, b) ((a)->top ? (a)->field : (b)->field)

OUT_OF_LINE void fq_add(fq *r, const fq *a, const fq *b)
{
    size_t top = larger(a->top, b->top);
    for (size_t k = 0; k <= top; k++)
        fp_add(&r->at[k], fq_coefficient(a, k), fq_coefficient(b, k));
    r->field = FQ_FIELD_OF(a, b);
    r->top = top;
}

OUT_OF_LINE void fq_sub(fq *r, const fq *a, const fq *b)
{
    size_t top = larger(a->top, b->top);
    for (size_t k = 0; k <= top; k++)
        fp_sub(&r->at[k], fq_coefficient(a, k), fq_coefficient(b, k));
    r->field = FQ_FIELD_OF(a, b);
    r->top = top;
}

OUT_OF_LINE void fq_addsub(fq *sum, fq *difference, const fq *a, const fq *b)
{
    size_t top = larger(a->top, b->top);
    for (size_t k = 0; k <= top; k++)
        fp_addsub(&sum->at[k], &difference->at[k], fq_coefficient(a, k), fq_coefficient(b, k));
    sum->field = difference->field = FQ_FIELD_OF(a, b);
    sum->top = difference->top = top;
}

/* Applies a linear map of F_p to each coefficient. */
static inline void fq_map(fq *r, const fq *a, void map(fp *, const fp *))
{
    for (size_t k = 0; k <= a->top; k++)
        map(&r->at[k], &a->at[k]);
    r->field = a->field;
    r->top = a->top;
}

OUT_OF_LINE void fq_neg(fq *r, const fq *a)
{
    fq_map(r, a, fp_neg);
}

OUT_OF_LINE void fq_scale(fq *r, const fq *a, const fp *constant)
{
    fp factor = *constant;
    for (size_t k = 0; k <= a->top; k++)
        fp_mul(&r->at[k], &a->at[k], &factor);
    r->field = a->field;
    r->top = a->top;
}

OUT_OF_LINE void fq_mul(fq *r, const fq *a, const fq *b)
{
    if (!a->top || !b->top) {
        fq_scale(r, a->top ? a : b, a->top ? b->at : a->at);
        return;
    }
    const extension *field = a->field;
    size_t length = extension_product(field, a->at, a->top + 1, b->at, b->top + 1);
    for (size_t k = 0; k < length; k++)
        fp_acc_reduce(&r->at[k], &field->wide[k]);
    r->field = field;
    r->top = length - 1;
}

OUT_OF_LINE void fq_sqr(fq *r, const fq *a)
{
    if (a->top) {
        fq_mul(r, a, a);
        return;
    }
    fp_sqr(r->at, a->at);
    r->field = NULL;
    r->top = 0;
}

OUT_OF_LINE uint64_t fq_equal(const fq *a, const fq *b)
{
    for (size_t k = 0; k <= larger(a->top, b->top); k++)
        if (!fp_equal(fq_coefficient(a, k), fq_coefficient(b, k)))
            return 0;
    return UINT64_MAX;
}

OUT_OF_LINE int fq_is_in_fp(const fq *a)
{
    for (size_t k = 1; k <= a->top; k++)
        if (!fp_is_zero(&a->at[k]))
            return 0;
    return 1;
}

static inline uint64_t fq_is_zero(const fq *a)
{
    return fp_is_zero(a->at) && fq_is_in_fp(a) ? UINT64_MAX : 0;
}

OUT_OF_LINE void fq_select(fq *r, uint64_t mask, const fq *if_set, const fq *if_clear)
{
    const fq *chosen = mask ? if_set : if_clear;
    memmove(r, chosen, offsetof(fq, at) + (chosen->top + 1) * sizeof(fp));
}

OUT_OF_LINE void fq_swap(fq *a, fq *b, uint64_t mask)
{
    if (mask) {
        fq kept = *a;
        *a = *b;
        *b = kept;
    }
}

/* r = a^p */
OUT_OF_LINE void fq_frobenius(fq *r, const fq *a)
{
    fq source = *a;
    *r = source;
    if (!source.top)
        return;
    size_t degree = source.field->modulus.degree;
    r->top = degree - 1;
    for (size_t j = 0; j < degree; j++) {
        const fp *row = source.field->frobenius + j * degree;
        fp_acc sum;
        fp_acc_clear(&sum);
        for (size_t i = 0; i <= source.top; i++)
            fp_acc_muladd(&sum, &row[i], &source.at[i]);
        fp_acc_reduce(&r->at[j], &sum);
    }
}

/* The norm to F_p from the field of this degree, and the norm divided by a. */
OUT_OF_LINE void fq_norm(fp *norm, fq *cofactor, const fq *a, size_t degree)
{
    fq conjugate = *a;
    fq_set_one(cofactor);
    for (size_t i = 1; i < degree; i++) {
        fq_frobenius(&conjugate, &conjugate);
        fq_mul(cofactor, cofactor, &conjugate);
    }
    fq_mul(&conjugate, cofactor, a);
    *norm = conjugate.at[0];
}

OUT_OF_LINE void fq_inv(fq *r, const fq *a)
{
    fq cofactor;
    fp norm;
    fq_norm(&norm, &cofactor, a, a->top ? a->field->modulus.degree : 1);
    fp_inv(&norm, &norm);
    fq_scale(r, &cofactor, &norm);
}

static inline void fq_acc_clear(fq_acc *t)
{
    t->field = NULL;
    t->top = 0;
    fp_acc_clear(t->at);
}

static inline void fq_acc_widen(fq_acc *t, const extension *field, size_t top)
{
    for (; t->top < top; t->field = field)
        fp_acc_clear(&t->at[++t->top]);
}

OUT_OF_LINE void fq_acc_muladd(fq_acc *t, const fq *a, const fq *b)
{
    const extension *field = FQ_FIELD_OF(a, b);
    if (!a->top && !b->top) {
        fp_acc_muladd(t->at, a->at, b->at);
        return;
    }
    size_t length = extension_product(field, a->at, a->top + 1, b->at, b->top + 1);
    fq_acc_widen(t, field, length - 1);
    for (size_t k = 0; k < length; k++)
        fp_acc_add(&t->at[k], &t->at[k], &field->wide[k]);
}

static inline void fq_acc_mul(fq_acc *t, const fq *a, const fq *b)
{
    fq_acc_clear(t);
    fq_acc_muladd(t, a, b);
}

OUT_OF_LINE void fq_acc_combine(fq_acc *t, const fq_acc *u, const fq_acc *v,
                                void combine(fp_acc *, const fp_acc *, const fp_acc *))
{
    static const fp_acc zero;
    size_t top = larger(u->top, v->top);
    for (size_t k = 0; k <= top; k++)
        combine(&t->at[k], k <= u->top ? &u->at[k] : &zero, k <= v->top ? &v->at[k] : &zero);
    t->field = FQ_FIELD_OF(u, v);
    t->top = top;
}

static inline void fq_acc_add(fq_acc *t, const fq_acc *u, const fq_acc *v)
{
    fq_acc_combine(t, u, v, fp_acc_add);
}

static inline void fq_acc_sub(fq_acc *t, const fq_acc *u, const fq_acc *v)
{
    fq_acc_combine(t, u, v, fp_acc_sub);
}

OUT_OF_LINE void fq_acc_reduce(fq *r, const fq_acc *t)
{
    for (size_t k = 0; k <= t->top; k++)
        fp_acc_reduce(&r->at[k], &t->at[k]);
    r->field = t->field;
    r->top = t->top;
}

typedef fq fe;
typedef fq_acc fe_acc;
#define FE(name) fq_##name

#include "../curve/private_types.h"

#endif
