/* Public integers as large as the order of a group over F_p^2, in the bytes that ladders read. Variable time. */
#ifndef VELUFORGE_BASE_INTEGER_H
#define VELUFORGE_BASE_INTEGER_H

#include "library.h"

#include "out_of_line.h"
#include "scratch.h"

#define INTEGER_BYTES (2 * FP_BYTES + 8)

typedef struct {
    size_t bits;                  /* the top one is set */
    uint8_t bytes[INTEGER_BYTES]; /* little-endian, and 0 above `bits` */
} integer;

static inline uint64_t scalar_bit(const uint8_t *scalar, size_t index)
{
    return scalar[index / 8] >> index % 8 & 1;
}

static inline size_t byte_count(size_t bits)
{
    return (bits + 7) / 8;
}

/* Finds its length, which is at most `bits`. */
static inline void integer_trim(integer *r, size_t bits)
{
    for (r->bits = bits; r->bits && !scalar_bit(r->bytes, r->bits - 1);)
        r->bits--;
}

/* These three return whether the result fits. */
OUT_OF_LINE int integer_read(integer *r, const uint8_t *scalar, size_t bits)
{
    while (bits && !scalar_bit(scalar, bits - 1))
        bits--;
    if (bits > 8 * INTEGER_BYTES)
        return 0;
    *r = (integer){.bits = bits};
    for (size_t n = 0; n < byte_count(bits); n++)
        r->bytes[n] = (uint8_t)(scalar[n] & 0xff >> (8 * n + 8 - smaller(bits, 8 * n + 8)));
    return 1;
}

/* r = r*factor + addend */
OUT_OF_LINE int integer_mul_add(integer *r, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    size_t n = 0;
    for (; n < INTEGER_BYTES && (n < byte_count(r->bits) || carry); n++, carry >>= 8)
        r->bytes[n] = (uint8_t)(carry += (uint64_t)r->bytes[n] * factor);
    integer_trim(r, 8 * n);
    return !carry;
}

/* r = r*base^exponent, for a base above 1 */
OUT_OF_LINE int integer_mul_power(integer *r, uint32_t base, uint32_t exponent)
{
    while (exponent) {
        uint32_t factor = 1;
        for (; exponent && factor <= UINT32_MAX / base; exponent--)
            factor *= base;
        if (!integer_mul_add(r, factor, 0))
            return 0;
    }
    return 1;
}

static inline void integer_set(integer *r, uint32_t value)
{
    *r = (integer){0};
    integer_mul_add(r, 0, value);
}

static inline int integer_equal(const integer *a, const integer *b)
{
    return !memcmp(a->bytes, b->bytes, INTEGER_BYTES);
}

/* The exponent of 2 in a, which is not 0. */
static inline size_t integer_twos(const integer *a)
{
    size_t twos = 0;
    while (!scalar_bit(a->bytes, twos))
        twos++;
    return twos;
}

/* r = p + sign, for a sign of 1 or -1 */
OUT_OF_LINE void integer_beside_p(integer *r, int sign)
{
    *r = (integer){0};
    for (size_t n = 0; n < FP_BYTES; n++)
        r->bytes[n] = (uint8_t)(FP_MODULUS[n / 8] >> n % 8 * 8);
    r->bytes[0]--;
    r->bits = FP_BITS;
    integer_mul_add(r, 1, (uint32_t)(sign + 1));
}

/* For factors up to p + 1. r is another object than they. */
OUT_OF_LINE void integer_mul(integer *r, const integer *a, const integer *b)
{
    *r = (integer){0};
    for (size_t i = 0; i < byte_count(a->bits); i++) {
        uint32_t carry = 0;
        for (size_t j = 0; j <= byte_count(b->bits); j++, carry >>= 8)
            r->bytes[i + j] = (uint8_t)(carry += r->bytes[i + j] + (uint32_t)a->bytes[i] * b->bytes[j]);
    }
    integer_trim(r, a->bits + b->bits);
}

/* Subtracts b*2^shift, which is no longer than r was at first. Returns the borrow, and changes r only if `commit`. */
static inline uint32_t subtract_shifted(integer *r, const integer *b, size_t shift, int commit)
{
    uint32_t borrow = 0, pending = 0;
    size_t end = smaller(byte_count(b->bits + shift + 1), INTEGER_BYTES);
    for (size_t n = shift / 8; n < end; n++, pending >>= 8) {
        pending |= (uint32_t)b->bytes[n - shift / 8] << shift % 8;
        uint32_t difference = r->bytes[n] - (pending & 0xff) - borrow;
        borrow = difference >> 31;
        if (commit)
            r->bytes[n] = (uint8_t)difference;
    }
    return borrow;
}

/* Returns whether b, which is not 0, divides a. Only then is the quotient written. */
OUT_OF_LINE int integer_divide(integer *quotient, const integer *a, const integer *b)
{
    integer rest = *a, found = {0};
    for (size_t shift = a->bits < b->bits ? 0 : a->bits - b->bits + 1; shift-- > 0;) {
        if (!subtract_shifted(&rest, b, shift, 0)) {
            subtract_shifted(&rest, b, shift, 1);
            found.bytes[shift / 8] |= (uint8_t)(1u << shift % 8);
        }
    }
    integer_trim(&rest, a->bits);
    if (rest.bits)
        return 0;
    integer_trim(&found, a->bits);
    *quotient = found;
    return 1;
}

#endif
