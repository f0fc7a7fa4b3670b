/* Constant-time inversion and Legendre symbol modulo an odd prime p, by a fixed number of divsteps.
 *
 * The including file defines FP_LIMBS and includes divsteps_constants.h first.
 * Numbers here have DIVSTEPS_DIGITS digits in radix 2^60. The last is signed; the others are in [0, 2^60).
 */
#ifndef VELUFORGE_FIELD_DIVSTEPS_H
#define VELUFORGE_FIELD_DIVSTEPS_H

#include "divsteps_batch.h"
#include "word.h"

#define DIVSTEPS_DIGIT_MASK ((UINT64_C(1) << 60) - 1)
#define DIVSTEPS_TOP (DIVSTEPS_DIGITS - 1)

/* A signed 128-bit sum of products, which gives up its digits from the bottom. */
#ifdef WORD_HAS_INT128
__extension__ typedef __int128 divsteps_sum;
#define DIVSTEPS_EMPTY_SUM 0

WORD_INLINE void divsteps_add_product(divsteps_sum *sum, int64_t a, int64_t b)
{
    *sum += (divsteps_sum)a * b;
}

WORD_INLINE int64_t divsteps_low_word(const divsteps_sum *sum)
{
    return (int64_t)*sum;
}

WORD_INLINE void divsteps_drop_digit(divsteps_sum *sum)
{
    *sum >>= 60;
}
#else
typedef struct {
    uint64_t low, high;
} divsteps_sum;
#define DIVSTEPS_EMPTY_SUM {0, 0}

WORD_INLINE void divsteps_add_product(divsteps_sum *sum, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b, carry = 0, high;
    sum->low = word_add(&carry, sum->low, word_mul(&high, x, y));
    sum->high += high + carry - (word_sign_mask(x) & y) - (word_sign_mask(y) & x);
}

WORD_INLINE int64_t divsteps_low_word(const divsteps_sum *sum)
{
    return (int64_t)sum->low;
}

WORD_INLINE void divsteps_drop_digit(divsteps_sum *sum)
{
    sum->low = sum->low >> 60 | sum->high << 4;
    sum->high = divsteps_shift(sum->high, 60);
}
#endif

WORD_INLINE int64_t divsteps_take_digit(divsteps_sum *sum)
{
    int64_t digit = divsteps_low_word(sum) & (int64_t)DIVSTEPS_DIGIT_MASK;
    divsteps_drop_digit(sum);
    return digit;
}

/* f = p and g = a. */
static inline void divsteps_start(int64_t *f, int64_t *g, const uint64_t *a)
{
    for (int i = 0; i < DIVSTEPS_DIGITS; i++) {
        int limb = 60 * i / 64, offset = 60 * i % 64;
        uint64_t digit = limb < FP_LIMBS ? a[limb] >> offset : 0;
        if (offset > 4 && limb + 1 < FP_LIMBS)
            digit |= a[limb + 1] << (64 - offset);
        f[i] = DIVSTEPS_MODULUS[i];
        g[i] = (int64_t)(digit & DIVSTEPS_DIGIT_MASK);
    }
}

/* r = x, for 0 <= x < p. A limb starts at a multiple of 4 bits within a digit, so two digits cover it. */
static inline void divsteps_to_limbs(uint64_t *r, const int64_t *x)
{
    for (int i = 0; i < FP_LIMBS; i++) {
        int digit = 64 * i / 60, offset = 64 * i % 60;
        r[i] = (uint64_t)x[digit] >> offset;
        if (digit < DIVSTEPS_TOP)
            r[i] |= (uint64_t)x[digit + 1] << (60 - offset);
    }
}

/* (x, y) = (m*(x, y) + (j, k)*p) / 2^60, which must be exact. */
WORD_INLINE void divsteps_apply(int64_t *x, int64_t *y, const divsteps_matrix *m, int64_t j, int64_t k)
{
    divsteps_sum next_x = DIVSTEPS_EMPTY_SUM, next_y = DIVSTEPS_EMPTY_SUM;
#pragma GCC unroll 9
    for (int i = 0; i < DIVSTEPS_DIGITS; i++) {
        /* A compiler that knows a digit is non-negative spends two multiplications on each signed product. */
        int64_t old_x = (int64_t)word_barrier((uint64_t)x[i]), old_y = (int64_t)word_barrier((uint64_t)y[i]);
        int64_t p = (int64_t)word_barrier((uint64_t)DIVSTEPS_MODULUS[i]);
        divsteps_add_product(&next_x, m->u, old_x);
        divsteps_add_product(&next_x, m->v, old_y);
        divsteps_add_product(&next_x, j, p);
        int64_t digit_x = divsteps_take_digit(&next_x);
        divsteps_add_product(&next_y, m->q, old_x);
        divsteps_add_product(&next_y, m->r, old_y);
        divsteps_add_product(&next_y, k, p);
        int64_t digit_y = divsteps_take_digit(&next_y);
        if (i > 0) {
            x[i - 1] = digit_x;
            y[i - 1] = digit_y;
        }
    }
    x[DIVSTEPS_TOP] = divsteps_low_word(&next_x);
    y[DIVSTEPS_TOP] = divsteps_low_word(&next_y);
}

/* The j for which (u*d + v*e + j*p) / 2^60 is exact and, like d and e, in (-2p, p). It adds p to whichever of
 * d and e is negative, which puts the sum in (-2^60 p, 2^60 p), and then takes off less than 2^60 p. */
WORD_INLINE int64_t divsteps_multiple(int64_t u, int64_t v, const int64_t *d, const int64_t *e)
{
    uint64_t j = ((uint64_t)u & word_sign_mask((uint64_t)d[DIVSTEPS_TOP])) +
                 ((uint64_t)v & word_sign_mask((uint64_t)e[DIVSTEPS_TOP]));
    uint64_t low = (uint64_t)u * (uint64_t)d[0] + (uint64_t)v * (uint64_t)e[0];
    return (int64_t)(j - ((low * DIVSTEPS_MODULUS_INVERSE + j) & DIVSTEPS_DIGIT_MASK));
}

/* x = x + p if x is negative; then x = -x if the mask says so. */
static inline void divsteps_lift(int64_t *x, uint64_t negate)
{
    uint64_t negative = word_sign_mask((uint64_t)x[DIVSTEPS_TOP]), carry = 0;
    for (int i = 0; i < DIVSTEPS_DIGITS; i++) {
        carry += (((uint64_t)x[i] + ((uint64_t)DIVSTEPS_MODULUS[i] & negative)) ^ negate) - negate;
        x[i] = (int64_t)(i < DIVSTEPS_TOP ? carry & DIVSTEPS_DIGIT_MASK : carry);
        carry = divsteps_shift(carry, 60);
    }
}

/* r = R^2/a mod p for 0 <= a < p, which inverts in Montgomery form. 0 gives 0. r may be a. */
static inline void divsteps_invert(uint64_t r[FP_LIMBS], const uint64_t a[FP_LIMBS])
{
    /* Throughout, d*a = f*R^2 and e*a = g*R^2 modulo p. At the end f is 1 or -1. */
    int64_t f[DIVSTEPS_DIGITS], g[DIVSTEPS_DIGITS], d[DIVSTEPS_DIGITS], e[DIVSTEPS_DIGITS];
    uint64_t zeta = UINT64_MAX;
    divsteps_start(f, g, a);
    for (int i = 0; i < DIVSTEPS_DIGITS; i++) {
        d[i] = 0;
        e[i] = DIVSTEPS_SCALE[i];
    }
    for (int i = 0; i < DIVSTEPS_BATCHES; i++) {
        divsteps_matrix m = divsteps_batch(&zeta, (uint64_t)f[0], (uint64_t)g[0], 20);
        divsteps_apply(d, e, &m, divsteps_multiple(m.u, m.v, d, e), divsteps_multiple(m.q, m.r, d, e));
        divsteps_apply(f, g, &m, 0, 0);
    }
    divsteps_lift(d, word_sign_mask((uint64_t)f[DIVSTEPS_TOP]));
    divsteps_lift(d, 0);
    divsteps_to_limbs(r, d);
}

/* The Legendre symbol of 0 <= a < p: -1, 0 or 1. R is a square, so Montgomery form makes no difference. */
static inline int divsteps_legendre(const uint64_t a[FP_LIMBS])
{
    int64_t f[DIVSTEPS_DIGITS], g[DIVSTEPS_DIGITS];
    uint64_t zeta = UINT64_MAX, flips = 0, sign_changes = 0, any = 0;
    divsteps_start(f, g, a);
    for (int i = 0; i < DIVSTEPS_BATCHES; i++) {
        uint64_t low_f = (uint64_t)f[0] | (uint64_t)f[1] << 60, low_g = (uint64_t)g[0] | (uint64_t)g[1] << 60;
        divsteps_matrix m = divsteps_batch(&zeta, low_f, low_g, 15);
        divsteps_apply(f, g, &m, 0, 0);
        sign_changes = divsteps_count_signs(sign_changes, &m, f[DIVSTEPS_TOP]);
        flips ^= m.flips;
    }
    /* f started positive, so every other change, from the first on, was to negative. */
    flips ^= (sign_changes + 1) >> 1;
    for (int i = 0; i < FP_LIMBS; i++)
        any |= a[i];
    return (int)(int64_t)((word_mask(flips & 1) | 1) & ~word_mask(word_is_zero(any)));
}

#endif
