/* Sixty divsteps on the low words of f and g, as one matrix. Part of divsteps.h.
 *
 * The step is the half-delta form of Bernstein and Yang's, for odd f and starting from delta = 1/2:
 *     delta > 0 and g odd:  (delta, f, g) <- (1 - delta, g, (g - f)/2)        "a swap"
 *     otherwise:            (delta, f, g) <- (1 + delta, f, (g + (g mod 2)*f)/2)
 * The code keeps zeta = -delta - 1/2, which is negative just when delta is positive.
 *
 * The Jacobi symbol (g/|f|) changes sign
 *     at a swap where f goes from 1 to 3 mod 4, and at one where f goes from positive to negative;
 *     at every step that leaves f = 3 or 5 mod 8.
 * Low words do not show the sign of f. Following Hamburg ("Computing the Jacobi symbol using Bernstein-Yang")
 * we count its changes from the matrix instead. The row (u, v) that gives f starts at (1, 0), and each swap
 * turns it anticlockwise by less than half a turn. So any linear function of the row has changed sign as
 * often as the row has completed half turns, or once more, and its final sign tells which.
 */
#ifndef VELUFORGE_FIELD_DIVSTEPS_BATCH_H
#define VELUFORGE_FIELD_DIVSTEPS_BATCH_H

#include "word.h"

/* After n steps, 2^n * (f, g) = (u*f + v*g, q*f + r*g) in the old f and g; |u| + |v|, |q| + |r| <= 2^n. */
typedef struct {
    int64_t u, v, q, r;
    uint64_t half_turns; /* completed by (u, v); right modulo 4 */
    uint64_t flips;      /* in bit 0: the changes of the symbol that low bits show */
} divsteps_matrix;

WORD_INLINE uint64_t divsteps_shift(uint64_t x, int count)
{
    return (uint64_t)((int64_t)x >> count);
}

/* One step on signed words whose sum and difference do not overflow. twice_g is 2*g modulo 2^64. */
WORD_INLINE void divsteps_step(uint64_t *zeta, uint64_t *f, uint64_t *g, uint64_t *twice_g)
{
#if defined(WORD_HAS_INT128) && defined(__x86_64__)
    /* Conditional moves, which C cannot ask for, and a parity read before the halving shorten the step. */
    uint64_t addend = 0 - *f, positive = *zeta, swapped_zeta = 0 - *zeta - 2;
    *zeta -= 1;
    __asm__("shr $62, %[positive]\n\t"
            "cmovz %[f], %[addend]\n\t"
            "test $2, %[twice_g]\n\t"
            "cmovz %[zero], %[addend]\n\t"
            "test %[positive], %[twice_g]\n\t"
            "cmovnz %[g], %[f]\n\t"
            "cmovnz %[swapped_zeta], %[zeta]"
            : [positive] "+&r"(positive), [addend] "+&r"(addend), [f] "+&r"(*f), [zeta] "+&r"(*zeta)
            : [g] "r"(*g), [twice_g] "r"(*twice_g), [swapped_zeta] "r"(swapped_zeta), [zero] "r"(UINT64_C(0))
            : "cc");
#else
    uint64_t positive = word_sign_mask(*zeta), odd = word_sign_mask(*twice_g << 62), swap = positive & odd;
    uint64_t addend = ((*f ^ positive) - positive) & odd;
    *f = word_select(swap, *g, *f);
    *zeta = (*zeta ^ swap) - 1;
#endif
    *twice_g = *g + addend;
    *g = divsteps_shift(*twice_g, 1);
}

/* A word holds 20 low bits of f or g, signed, and above them its row of the matrix, scaled by 2^41 and 2^62.
 * The steps are linear, so they update all three at once. Each halves the scales. */
WORD_INLINE uint64_t divsteps_pack(uint64_t low, int scale)
{
    return divsteps_shift(low << 44, 44) + (UINT64_C(1) << scale);
}

/* The bias makes the lower fields non-negative; the left entry lies in (-2^20, 2^20]. */
WORD_INLINE void divsteps_unpack(int64_t *left, int64_t *right, uint64_t packed, int count)
{
    uint64_t biased = packed + (UINT64_C(1) << (61 - count)) - (UINT64_C(1) << (40 - count));
    *left = (int64_t)(biased >> (41 - count) & 0x1fffff) - 0xfffff;
    *right = (int64_t)biased >> (62 - count);
}

/* At most 20 steps; at most 18 if the counts for the symbol are used, since they look two bits ahead. */
WORD_INLINE divsteps_matrix divsteps_run(uint64_t *zeta, uint64_t f, uint64_t g, int count)
{
    divsteps_matrix m;
    uint64_t rises = 0, residues = 0;
    f = divsteps_pack(f, 41);
    g = divsteps_pack(g, 62);
    uint64_t twice_g = 2 * g;
#pragma GCC unroll 20
    for (int i = 0; i < count; i++) {
        uint64_t old = f;
        divsteps_step(zeta, &f, &g, &twice_g);
        rises = word_barrier(rises ^ (f & ~old));
        residues = word_barrier(residues ^ f);
    }
    divsteps_unpack(&m.u, &m.v, f, count);
    divsteps_unpack(&m.q, &m.r, g, count);
    /* The packed f has the sign of v, or of u where v = 0: it changes sign at each half turn exactly. */
    m.half_turns = 2 * (rises >> 63) - (f >> 63);
    m.flips = rises >> 1 ^ residues >> 1 ^ residues >> 2;
    return m;
}

/* Brings a count of sign changes past a matrix. An odd count means negative; `after` has the new sign. */
WORD_INLINE uint64_t divsteps_count_signs(uint64_t count, const divsteps_matrix *m, int64_t after)
{
    count += m->half_turns;
    return count + ((count ^ (uint64_t)after >> 63) & 1);
}

/* The matrix of 60 steps, in runs of a length that divides 60. Needs 60 low bits, or 62 for the symbol. */
WORD_INLINE divsteps_matrix divsteps_batch(uint64_t *zeta, uint64_t f, uint64_t g, int run_length)
{
    divsteps_matrix all = {1, 0, 0, 1, 0, 0};
#pragma GCC unroll 4
    for (int done = 0; done < 60; done += run_length) {
        divsteps_matrix m = divsteps_run(zeta, f, g, run_length), old = all;
        uint64_t next_f = ((uint64_t)m.u * f + (uint64_t)m.v * g) >> run_length;
        g = ((uint64_t)m.q * f + (uint64_t)m.r * g) >> run_length;
        f = next_f;
        all.u = m.u * old.u + m.v * old.q;
        all.v = m.u * old.v + m.v * old.r;
        all.q = m.q * old.u + m.r * old.q;
        all.r = m.q * old.v + m.r * old.r;
        all.half_turns = divsteps_count_signs(old.half_turns, &m, all.v + (all.u >> 63));
        all.flips ^= m.flips;
    }
    return all;
}

#endif
