/* Number-theoretic transforms modulo one prime q just below 2^60, so that a word holds 16q. Constant time. */
#ifndef VELUFORGE_POLY_NTT_WORD_H
#define VELUFORGE_POLY_NTT_WORD_H

#include "transform_constants.h"

#include "word_sum.h"

#define NTT_PRIME_BITS 60

/* x mod q, for x < 2q. */
WORD_INLINE uint64_t residue_trim(uint64_t x, uint64_t q)
{
    x -= q;
    return x + (q & word_sign_mask(x));
}

/* x mod q, below 2q, for any x. */
WORD_INLINE uint64_t residue_fold(uint64_t x, uint64_t q)
{
    return x - (x >> NTT_PRIME_BITS) * q;
}

/* sum/2^64 mod q, at most sum.high + q. */
WORD_INLINE uint64_t residue_reduce(word_sum sum, const ntt_prime *prime)
{
    return sum.high - sum_of_product(sum.low * prime->inverse, prime->q).high + prime->q;
}

/* a*b/2^64 mod q. It is below 2q if a factor is below q, and below 4q if both are below 6q. */
WORD_INLINE uint64_t residue_mul(uint64_t a, uint64_t b, const ntt_prime *prime)
{
    return residue_reduce(sum_of_product(a, b), prime);
}

/* (a*b + c*d)/2^64 mod q, below 2q, for factors up to 6q. */
WORD_INLINE uint64_t residue_mul_twice(uint64_t a, uint64_t b, uint64_t c, uint64_t d, const ntt_prime *prime)
{
    return residue_fold(residue_reduce(sum_add(sum_of_product(a, b), sum_of_product(c, d)), prime), prime->q);
}

/* x*root[0] mod q, below 2q, for any x. root[1] is the floor of root[0]*2^64/q (Shoup). */
WORD_INLINE uint64_t residue_rotate(uint64_t x, const uint64_t root[2], int root_is_one, uint64_t q)
{
    return root_is_one ? residue_fold(x, q) : x * root[0] - sum_of_product(x, root[1]).high * q;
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
        roots[2 * k] = residue_trim(residue_mul(roots[2 * k + 1], 1, prime), prime->q);
        roots[2 * k + 1] *= 0 - prime->inverse;
    }
}

/* Two levels on block `index`, of 4*`quarter` values below 6q. `first` says whether the index is 0. */
WORD_INLINE void ntt_block_forward(uint64_t *restrict x, size_t quarter, size_t index, int first,
                                   const uint64_t *restrict roots, uint64_t q)
{
    const uint64_t *outer = roots + 2 * index, *inner = roots + 4 * index;
    for (uint64_t *end = x + quarter; x < end; x++) {
        uint64_t a = residue_fold(x[0], q), b = x[quarter];
        uint64_t c = residue_rotate(x[2 * quarter], outer, first, q);
        uint64_t d = residue_rotate(x[3 * quarter], outer, first, q);
        uint64_t left = residue_rotate(b + d, inner, first, q);
        uint64_t right = residue_rotate(b - d + 2 * q, inner + 2, 0, q);
        x[0] = a + c + left;
        x[quarter] = a + c - left + 2 * q;
        x[2 * quarter] = a - c + 2 * q + right;
        x[3 * quarter] = a - c + 4 * q - right;
    }
}

/* Its transpose, on values below 4q. */
WORD_INLINE void ntt_block_backward(uint64_t *restrict x, size_t quarter, size_t index, int first,
                                    const uint64_t *restrict roots, uint64_t q)
{
    const uint64_t *outer = roots + 2 * index, *inner = roots + 4 * index;
    for (uint64_t *end = x + quarter; x < end; x++) {
        uint64_t a = x[0], b = x[quarter], c = x[2 * quarter], d = x[3 * quarter];
        uint64_t left = residue_rotate(a - b + 4 * q, inner, first, q);
        uint64_t right = residue_rotate(c - d + 4 * q, inner + 2, 0, q);
        x[0] = residue_fold(a + b + c + d, q);
        x[quarter] = left + right;
        x[2 * quarter] = residue_rotate(a + b - c - d + 8 * q, outer, first, q);
        x[3 * quarter] = residue_rotate(left - right + 2 * q, outer, first, q);
    }
}

WORD_INLINE void ntt_pass_forward(uint64_t *x, size_t length, size_t quarter, const uint64_t *roots, uint64_t q)
{
    ntt_block_forward(x, quarter, 0, 1, roots, q);
    for (size_t index = 1; 4 * quarter * index < length; index++)
        ntt_block_forward(x + 4 * quarter * index, quarter, index, 0, roots, q);
}

WORD_INLINE void ntt_pass_backward(uint64_t *x, size_t length, size_t quarter, const uint64_t *roots, uint64_t q)
{
    ntt_block_backward(x, quarter, 0, 1, roots, q);
    for (size_t index = 1; 4 * quarter * index < length; index++)
        ntt_block_backward(x + 4 * quarter * index, quarter, index, 0, roots, q);
}

/* The first `used` values are below 2q and the rest count as 0. Leaves all below 6q, in bit-reversed order. */
OUT_OF_LINE void ntt_forward(uint64_t *x, size_t used, size_t length, const uint64_t *roots, uint64_t q)
{
    size_t span = length;
    while (span / 2 >= used)
        span /= 2;
    for (size_t i = used; i < span; i++)
        x[i] = 0;
    for (size_t i = span; i < length; i++)
        x[i] = x[i - span];
    if (__builtin_ctzll(span) % 2) {
        span /= 2;
        for (size_t index = 0; 2 * span * index < length; index++) {
            for (uint64_t *at = x + 2 * span * index, *end = at + span; at < end; at++) {
                uint64_t u = at[0], v = index ? residue_rotate(at[span], roots + 2 * index, 0, q) : at[span];
                at[0] = u + v;
                at[span] = u - v + 2 * q;
            }
        }
    }
    for (; span > 4; span /= 4)
        ntt_pass_forward(x, length, span / 4, roots, q);
    if (span == 4)
        ntt_pass_forward(x, length, 1, roots, q);
}

/* The transpose, on values below 4q: it leaves `length` times coefficient k at index -k mod `length`. */
OUT_OF_LINE void ntt_backward(uint64_t *x, size_t length, const uint64_t *roots, uint64_t q)
{
    size_t span = 1;
    if (length >= 4) {
        ntt_pass_backward(x, length, 1, roots, q);
        for (span = 4; 4 * span <= length; span *= 4)
            ntt_pass_backward(x, length, span, roots, q);
    }
    for (size_t i = 0; i < length - span; i++) {
        uint64_t u = x[i], v = x[span + i];
        x[i] = u + v;
        x[span + i] = u - v + 4 * q;
    }
}

#endif
