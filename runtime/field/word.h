/* Arithmetic on 64-bit words. No branch or address here depends on a value.
 *
 * A bit, carry or borrow is 0 or 1; a mask is 0 or all ones. Define WORD_PLAIN_C to do without __int128 and
 * the compiler's carry built-ins, as 32-bit targets must.
 */
#ifndef VELUFORGE_FIELD_WORD_H
#define VELUFORGE_FIELD_WORD_H

#include <stdint.h>

#include "../base/out_of_line.h"

#if defined(__SIZEOF_INT128__) && !defined(WORD_PLAIN_C)
#define WORD_HAS_INT128
__extension__ typedef unsigned __int128 word_pair;
#endif

/* For helpers that are only fast once the caller's constants and registers reach them. */
#define WORD_INLINE static inline __attribute__((always_inline, unused))

/* x, with all that the compiler knew about it forgotten, so that it cannot turn a mask back into a branch. */
WORD_INLINE uint64_t word_barrier(uint64_t x)
{
    __asm__("" : "+r"(x));
    return x;
}

WORD_INLINE uint64_t word_mask(uint64_t bit)
{
    return word_barrier(0 - bit);
}

/* All ones if the top bit of x is set. */
WORD_INLINE uint64_t word_sign_mask(uint64_t x)
{
    return word_mask(x >> 63);
}

WORD_INLINE uint64_t word_select(uint64_t mask, uint64_t if_set, uint64_t if_clear)
{
    return if_clear ^ (mask & (if_set ^ if_clear));
}

/* A status, without a branch: 0 if the mask is set. */
WORD_INLINE int error_unless(uint64_t mask, int error)
{
    return error * (int)(~mask & 1);
}

WORD_INLINE uint64_t word_is_zero(uint64_t x)
{
    return word_barrier(word_barrier(~x & (x - 1)) >> 63);
}

WORD_INLINE uint64_t word_less(uint64_t a, uint64_t b)
{
    return word_barrier(word_barrier((~a & b) | (~(a ^ b) & (a - b))) >> 63);
}

/* The low word of a*b. */
WORD_INLINE uint64_t word_mul(uint64_t *high, uint64_t a, uint64_t b)
{
#ifdef WORD_HAS_INT128
    word_pair product = (word_pair)a * b;
    *high = (uint64_t)(product >> 64);
    return (uint64_t)product;
#else
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t low = a0 * b0;
    uint64_t left = a1 * b0 + (low >> 32);
    uint64_t right = a0 * b1 + (uint32_t)left;
    *high = a1 * b1 + (left >> 32) + (right >> 32);
    return right << 32 | (uint32_t)low;
#endif
}

/* The low word of a + b + *carry; the new carry replaces the old. Comparisons and __builtin_add_overflow are
 * avoided because gcc compiles both to branches at times. */
WORD_INLINE uint64_t word_add(uint64_t *carry, uint64_t a, uint64_t b)
{
#if defined(WORD_HAS_INT128) && defined(__x86_64__)
    unsigned long long sum;
    *carry = __builtin_ia32_addcarryx_u64((unsigned char)*carry, a, b, &sum);
    return sum;
#elif defined(WORD_HAS_INT128)
    word_pair sum = (word_pair)a + b + *carry;
    *carry = (uint64_t)(sum >> 64);
    return (uint64_t)sum;
#else
    uint64_t sum = a + b + *carry;
    *carry = ((a & b) | ((a | b) & ~sum)) >> 63;
    return sum;
#endif
}

/* The low word of a - b - *borrow; the new borrow replaces the old. */
WORD_INLINE uint64_t word_sub(uint64_t *borrow, uint64_t a, uint64_t b)
{
#if defined(WORD_HAS_INT128) && defined(__x86_64__)
    unsigned long long difference;
#ifdef __clang__
    *borrow = __builtin_ia32_subborrow_u64((unsigned char)*borrow, a, b, &difference);
#else
    *borrow = __builtin_ia32_sbb_u64((unsigned char)*borrow, a, b, &difference);
#endif
    return difference;
#elif defined(WORD_HAS_INT128)
    word_pair difference = (word_pair)a - b - *borrow;
    *borrow = (uint64_t)(difference >> 64) & 1;
    return (uint64_t)difference;
#else
    uint64_t difference = a - b - *borrow;
    *borrow = ((~a & b) | (~(a ^ b) & difference)) >> 63;
    return difference;
#endif
}

#endif
