/* Inversion, the Legendre symbol and square roots in F_p, by addition chains or divsteps. Constant time. */
#ifndef VELUFORGE_FIELD_FP_POWERS_H
#define VELUFORGE_FIELD_FP_POWERS_H

#include "fp.h"

OUT_OF_LINE void fp_power(fp *r, const fp *a, const addition_chain *chain)
{
    fp power[CHAIN_REGISTERS], running;
    power[0] = *a;
    for (const chain_step *step = chain->steps; step < chain->steps + chain->length; step++) {
        const fp *source = &power[step->source];
        for (uint32_t i = 0; i < step->squarings; i++, source = &running)
            fp_sqr(&running, source);
        if (step->factor == NO_FACTOR)
            power[step->target] = *source;
        else
            fp_mul(&power[step->target], source, &power[step->factor]);
    }
    *r = power[chain->result];
}

static inline void fp_inv_by_power(fp *r, const fp *a)
{
    fp_power(r, a, &CHAIN_INVERSE);
}

/* Divsteps are slow to compile, so fields.c has the library's only copy. */
static inline void fp_inv(fp *r, const fp *a)
{
    (INVERT_BY_DIVSTEPS ? PREFIXED(fp_inv_by_divsteps) : fp_inv_by_power)(r, a);
}

static inline int fp_legendre_by_power(const fp *a)
{
    fp symbol;
    fp_power(&symbol, a, &CHAIN_LEGENDRE);
    return (int)(fp_equal(&symbol, &FP_ONE) & 2) + (int)(fp_is_zero(&symbol) & 1) - 1;
}

static inline int fp_legendre(const fp *a)
{
    return (LEGENDRE_BY_DIVSTEPS ? PREFIXED(fp_legendre_by_divsteps) : fp_legendre_by_power)(a);
}

/* A mask. Zero is a square. */
static inline uint64_t fp_is_square(const fp *a)
{
    return ~word_sign_mask((uint64_t)(int64_t)fp_legendre(a));
}

/* For a square a, a root of it. If p = 3 mod 4 this is a^((p+1)/4), the root that is itself a square. */
OUT_OF_LINE void fp_root_of_square(fp *r, const fp *a)
{
    if (FP_TWO_ADICITY == 1) {
        fp_power(r, a, &CHAIN_ROOT);
        return;
    }
    /* Tonelli and Shanks. Throughout, r^2 = a*error, and the order of the error divides 2^(order - 1). */
    fp error, unity = FP_ROOT_OF_UNITY, test, next;
    fp_power(&error, a, &CHAIN_INVERSE_ROOT);
    fp_mul(r, a, &error);
    fp_mul(&error, &error, r);
    for (unsigned order = FP_TWO_ADICITY; order > 1; order--) {
        test = error;
        for (unsigned i = 2; i < order; i++)
            fp_sqr(&test, &test);
        uint64_t settled = fp_equal(&test, &FP_ONE);
        fp_mul(&next, r, &unity);
        fp_select(r, settled, r, &next);
        fp_sqr(&unity, &unity);
        fp_mul(&next, &error, &unity);
        fp_select(&error, settled, &error, &next);
    }
}

/* Returns a mask: is a a square? If not, r is 0. */
static inline uint64_t fp_sqrt(fp *r, const fp *a)
{
    fp root, square;
    fp_root_of_square(&root, a);
    fp_sqr(&square, &root);
    uint64_t exists = fp_equal(&square, a);
    fp_set_zero(r);
    fp_select(r, exists, &root, r);
    return exists;
}

#endif
