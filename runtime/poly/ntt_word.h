/* Number-theoretic transforms modulo one prime q just below 2^62. Values are kept below 4q. Constant time. */
#ifndef VELUFORGE_POLY_NTT_WORD_H
#define VELUFORGE_POLY_NTT_WORD_H

#include <stddef.h>

#include "../field/word.h"

/* x mod bound, for x < 2*bound <= 2^64 */
WORD_INLINE uint64_t residue_trim(uint64_t x, uint64_t bound)
{
    x -= bound;
    return x + (bound & word_sign_mask(x));
}

/* (high*2^64 + low)/2^64 mod q, at most high + q. */
WORD_INLINE uint64_t residue_reduce(uint64_t high, uint64_t low, const ntt_prime *prime)
{
    uint64_t excess;
    word_mul(&excess, low * prime->inverse, prime->q);
    return high - excess + prime->q;
}

/* a*b/2^64 mod q, below 2q if a*b < 2^64*q. */
WORD_INLINE uint64_t residue_mul(uint64_t a, uint64_t b, const ntt_prime *prime)
{
    uint64_t high, low = word_mul(&high, a, b);
    return residue_reduce(high, low, prime);
}

/* x*root[0] mod q, below 2q, for any x. root[1] is the floor of root[0]*2^64/q (Shoup). */
WORD_INLINE uint64_t residue_rotate(uint64_t x, const uint64_t root[2], uint64_t q)
{
    uint64_t quotient;
    word_mul(&quotient, x, root[1]);
    return x * root[0] - quotient * q;
}

/* sum += the products of `count` words with as many that are below 2^62. */
WORD_INLINE void words_dot(uint64_t sum[3], const uint64_t *words, const uint64_t *short_words, size_t count)
{
    size_t k = 0;
#ifdef WORD_HAS_INT128
    for (; k + 4 <= count; k += 4) {
        word_pair four = (word_pair)words[k] * short_words[k] + (word_pair)words[k + 1] * short_words[k + 1] +
                         (word_pair)words[k + 2] * short_words[k + 2] +
                         (word_pair)words[k + 3] * short_words[k + 3];
        uint64_t carry = 0;
        sum[0] = word_add(&carry, sum[0], (uint64_t)four);
        sum[1] = word_add(&carry, sum[1], (uint64_t)(four >> 64));
        sum[2] = word_add(&carry, sum[2], 0);
    }
#endif
    for (; k < count; k++) {
        uint64_t carry = 0, high, low = word_mul(&high, words[k], short_words[k]);
        sum[0] = word_add(&carry, sum[0], low);
        sum[1] = word_add(&carry, sum[1], high);
        sum[2] = word_add(&carry, sum[2], 0);
    }
}

/* `count` pairs for residue_rotate, in bit-reversed order, so that shorter transforms use a prefix. */
OUT_OF_LINE void ntt_fill_roots(uint64_t *roots, size_t count, const ntt_prime *prime)
{
    roots[1] = prime->one;
    for (size_t filled = 1; filled < count; filled *= 2) {
        uint64_t step = prime->root;
        for (size_t order = NTT_MAX_LENGTH; order > 4 * filled; order /= 2)
            step = residue_mul(step, step, prime);
        for (size_t k = 0; k < filled; k++)
            roots[2 * (filled + k) + 1] = residue_trim(residue_mul(roots[2 * k + 1], step, prime), prime->q);
    }
    for (size_t k = 0; k < count; k++) {
        roots[2 * k] = residue_trim(residue_reduce(0, roots[2 * k + 1], prime), prime->q);
        roots[2 * k + 1] *= 0 - prime->inverse;
    }
}

/* The first `used` values are below 2q and the rest count as 0. Leaves all below 2q, in bit-reversed order. */
OUT_OF_LINE void ntt_forward(uint64_t *x, size_t used, size_t length, const uint64_t *roots, uint64_t q)
{
    size_t span = length;
    while (span / 2 >= used)
        span /= 2;
    for (size_t i = used; i < span; i++)
        x[i] = 0;
    for (size_t i = span; i < length; i++)
        x[i] = x[i - span];
    for (span /= 2; span; span /= 2) {
        const uint64_t *root = roots;
        for (uint64_t *block = x; block < x + length; block += 2 * span, root += 2) {
            const uint64_t w[2] = {root[0], root[1]};
            for (size_t i = 0; i < span; i++) {
                uint64_t u = residue_trim(block[i], 2 * q), v = residue_rotate(block[span + i], w, q);
                block[i] = u + v;
                block[span + i] = u - v + 2 * q;
            }
        }
    }
    for (size_t i = 0; i < length; i++)
        x[i] = residue_trim(x[i], 2 * q);
}

/* The transpose, on values below 2q: it leaves `length` times coefficient k at index -k mod `length`. */
OUT_OF_LINE void ntt_backward(uint64_t *x, size_t length, const uint64_t *roots, uint64_t q)
{
    for (size_t span = 1; span < length; span *= 2) {
        const uint64_t *root = roots;
        for (uint64_t *block = x; block < x + length; block += 2 * span, root += 2) {
            const uint64_t w[2] = {root[0], root[1]};
            for (size_t i = 0; i < span; i++) {
                uint64_t u = block[i], v = block[span + i];
                block[i] = residue_trim(u + v, 2 * q);
                block[span + i] = residue_rotate(u - v + 2 * q, w, q);
            }
        }
    }
}

#endif
