/* Scalar multiplication by Montgomery's ladder. A scalar is `bits` bits in little-endian bytes. */
#ifndef VELUFORGE_CURVE_LADDER_H
#define VELUFORGE_CURVE_LADDER_H

#include "../base/integer.h"
#include "xonly.h"

/* The ladder's difference cannot be infinity or (0 : 1). Those have order 1 and 2, so parity decides. */
OUT_OF_LINE void ladder_finish(point *r, const point *result, const point *p, uint64_t odd)
{
    point special;
    uint64_t degenerate = fe_is_zero(&p->x) | fe_is_zero(&p->z);
    point_set_infinity(&special);
    point_select(&special, word_mask(odd), p, &special);
    point_select(r, degenerate, &special, result);
}

/* [scalar]P and [scalar + 1]P, for P other than those two. Returns the scalar's last bit. */
static inline uint64_t ladder_pair(point pair[2], const point *p, const uint8_t *scalar, size_t bits, const curve *e)
{
    point_set_infinity(&pair[0]);
    pair[1] = *p;
    uint64_t swapped = 0;
    for (size_t index = bits; index-- > 0;) {
        uint64_t bit = scalar_bit(scalar, index);
        point_swap(&pair[0], &pair[1], word_mask(bit ^ swapped));
        swapped = bit;
        xdbladd(&pair[0], &pair[1], p, e);
    }
    point_swap(&pair[0], &pair[1], word_mask(swapped));
    return swapped;
}

/* The time depends on `bits` alone. */
static inline void xmul(point *r, const point *p, const uint8_t *scalar, size_t bits, const curve *e)
{
    point pair[2];
    uint64_t odd = ladder_pair(pair, p, scalar, bits, e);
    ladder_finish(r, &pair[0], p, odd);
}

/* The time depends on the scalar, not on the point or curve. */
OUT_OF_LINE void xmul_vartime(point *r, const point *p, const uint8_t *scalar, size_t bits, const curve *e)
{
    while (bits && !scalar_bit(scalar, bits - 1))
        bits--;
    if (!bits) {
        point_set_infinity(r);
        return;
    }
    size_t zeros = 0;
    while (!scalar_bit(scalar, zeros))
        zeros++;
    point pair[2] = {*p, *p};
    if (bits - 1 > zeros) {
        xdbl(&pair[1], p, e);
        for (size_t index = bits - 2; index > zeros; index--) {
            uint64_t bit = scalar_bit(scalar, index);
            xdbladd(&pair[bit], &pair[1 - bit], p, e);
        }
        xadd(&pair[0], &pair[0], &pair[1], p);
    }
    ladder_finish(r, &pair[0], p, 1);
    while (zeros--)
        xdbl(r, r, e);
}

static inline void xmul_word_vartime(point *r, const point *p, uint64_t scalar, const curve *e)
{
    uint8_t bytes[8];
    for (size_t i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(scalar >> 8 * i);
    xmul_vartime(r, p, bytes, 64, e);
}

/* P + [scalar]Q, from P, Q and P - Q. No P + [k]Q on the way may be infinity or (0 : 1), which holds if P and Q
 * are independent and P has order above 2. The time depends on `bits` alone. */
static inline void ladder3pt(point *r, const point *p, const point *q, const point *difference,
                             const uint8_t *scalar, size_t bits, const curve *e)
{
    point power = *q, sum = *p, gap = *difference;
    for (size_t index = 0; index < bits; index++) {
        uint64_t clear = word_mask(1 ^ scalar_bit(scalar, index));
        point_swap(&sum, &gap, clear);
        xdbladd(&power, &sum, &gap, e);
        point_swap(&sum, &gap, clear);
    }
    *r = sum;
}

#endif
