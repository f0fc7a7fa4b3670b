/* Cyclic products of polynomials over F_p or F_p^2, through transforms modulo NTT_PRIME_COUNT word-size primes.
 *
 * A spectrum is worth keeping: making one, or turning one back, costs far more than multiplying two.
 */
#ifdef VELUFORGE_LANES
#include "../ifma/spectrum.h"
#elif !defined(VELUFORGE_POLY_SPECTRUM_H)
#define VELUFORGE_POLY_SPECTRUM_H

#include "../field/fp.h"
#include "ntt_word.h"
#include "poly.h"

/* One row of `length` residues for each prime and each part of an element. */
typedef struct {
    uint64_t *words;
    size_t length; /* a power of two */
} spectrum;

/* Rows are padded so that a column does not fall into one cache set. */
static inline uint64_t spectrum_row_words(uint64_t length)
{
    return length + 8;
}

static inline uint64_t spectrum_bytes(uint64_t length)
{
    return scratch_rounded(sizeof(uint64_t) * NTT_PRIME_COUNT * FE_PARTS * spectrum_row_words(length));
}

static inline spectrum spectrum_in(scratch *memory, size_t length)
{
    return (spectrum){scratch_take(memory, spectrum_bytes(length)), length};
}

static inline uint64_t *spectrum_row(spectrum s, size_t prime, size_t part)
{
    return s.words + (part * NTT_PRIME_COUNT + prime) * spectrum_row_words(s.length);
}

static inline void roots_in(scratch *memory, poly_tools *tools, size_t longest_transform)
{
    tools->root_count = (longest_transform + 1) / 2;
    tools->roots = TAKE(memory, uint64_t, (uint64_t)2 * NTT_PRIME_COUNT * tools->root_count);
}

static inline uint64_t *roots_of(const poly_tools *tools, size_t prime)
{
    return tools->roots + 2 * prime * tools->root_count;
}

static inline void roots_fill(const poly_tools *tools)
{
    for (size_t i = 0; i < NTT_PRIME_COUNT; i++)
        ntt_fill_roots(roots_of(tools, i), tools->root_count, &NTT_PRIMES[i]);
}

/* a is no longer than the spectrum. */
static void spectrum_of(spectrum out, poly a, const poly_tools *tools)
{
    REQUIRE(a.length <= out.length && out.length <= 2 * tools->root_count);
    for (size_t i = 0; i < NTT_PRIME_COUNT; i++) {
        const ntt_prime prime = NTT_PRIMES[i];
        for (size_t part = 0; part < FE_PARTS; part++) {
            uint64_t *row = spectrum_row(out, i, part);
            for (size_t k = 0; k < a.length; k++) {
                uint64_t sum[3] = {0}, carry = 0;
                words_dot(sum, FE_PART(&a.at[k], part)->limbs, NTT_LIMB_WEIGHTS[i], FP_LIMBS);
                sum[1] = word_add(&carry, sum[1], residue_reduce(0, sum[0], &prime));
                row[k] = residue_reduce(sum[2] + carry, sum[1], &prime);
            }
            ntt_forward(row, a.length, out.length, roots_of(tools, i), prime.q);
        }
    }
}

/* `out` may be a or b. */
static void spectrum_mul(spectrum out, spectrum a, spectrum b)
{
    for (size_t i = 0; i < NTT_PRIME_COUNT; i++) {
        const ntt_prime prime = NTT_PRIMES[i];
        uint64_t *re = spectrum_row(out, i, 0);
        const uint64_t *a_re = spectrum_row(a, i, 0), *b_re = spectrum_row(b, i, 0);
#if FE_PARTS == 1
        for (size_t k = 0; k < out.length; k++)
            re[k] = residue_mul(a_re[k], b_re[k], &prime);
#else
        uint64_t *im = spectrum_row(out, i, 1), twice = 2 * prime.q;
        const uint64_t *a_im = spectrum_row(a, i, 1), *b_im = spectrum_row(b, i, 1);
        for (size_t k = 0; k < out.length; k++) {
            uint64_t real = residue_mul(a_re[k], b_re[k], &prime);
            uint64_t imaginary = residue_mul(a_im[k], b_im[k], &prime);
            uint64_t mixed = residue_mul(a_re[k], b_im[k], &prime) + residue_mul(a_im[k], b_re[k], &prime);
            imaginary = FP2_NONRESIDUE == -1 ? twice - imaginary
                                             : residue_mul(imaginary, prime.nonresidue, &prime);
            re[k] = residue_trim(real + imaginary, twice);
            im[k] = residue_trim(mixed, twice);
        }
#endif
    }
}

/* The explicit Chinese remainder theorem, modulo p. The weights carry a factor 2^128/R. */
OUT_OF_LINE void fp_from_residues(fp *r, uint64_t residues[NTT_PRIME_COUNT + 1])
{
    /* The integer is below a quarter of the product of the primes, so rounding finds how often that wraps. */
    uint64_t wraps = UINT64_C(1) << 45;
    for (size_t i = 0; i < NTT_PRIME_COUNT; i++)
        wraps += residues[i] >> 16;
    residues[NTT_PRIME_COUNT] = wraps >> 46;

    uint64_t wide[FP_LIMBS + 3], sum[3] = {0};
    for (size_t j = 0; j < FP_LIMBS + 3; j++) {
        if (j < FP_LIMBS)
            words_dot(sum, NTT_PRIME_WEIGHTS[j], residues, NTT_PRIME_COUNT + 1);
        wide[j] = sum[0];
        sum[0] = sum[1];
        sum[1] = sum[2];
        sum[2] = 0;
    }
    for (size_t row = 0; row < 2; row++) {
        uint64_t factor = wide[row] * FP_MONTGOMERY_FACTOR, pending = 0;
        for (size_t j = 0; row + j < FP_LIMBS + 3; j++) {
            uint64_t high, low = word_mul(&high, factor, j < FP_LIMBS ? FP_MODULUS[j] : 0), first = 0, second = 0;
            wide[row + j] = word_add(&second, word_add(&first, low, wide[row + j]), pending);
            pending = high + first + second;
        }
    }
    uint64_t borrow = 0;
    for (size_t j = 0; j < FP_LIMBS; j++)
        r->limbs[j] = word_sub(&borrow, wide[2 + j], FP_MODULUS[j]);
    word_sub(&borrow, wide[FP_LIMBS + 2], 0);
    uint64_t below_p = word_mask(borrow);
    for (size_t j = 0; j < FP_LIMBS; j++)
        r->limbs[j] = word_select(below_p, wide[2 + j], r->limbs[j]);
}

/* Coefficients `start` up to `end` of the product that spectrum_mul left in s, which is used up. */
static void spectrum_coefficients(fe *out, spectrum s, size_t start, size_t end, const poly_tools *tools)
{
    uint64_t scale[NTT_PRIME_COUNT], residues[NTT_PRIME_COUNT + 1];
    for (size_t i = 0; i < NTT_PRIME_COUNT; i++) {
        const ntt_prime *prime = &NTT_PRIMES[i];
        uint64_t length_inverse = prime->q - ((prime->q - 1) >> __builtin_ctzll(s.length));
        scale[i] = residue_mul(prime->cofactor_inverse, length_inverse, prime);
        for (size_t part = 0; part < FE_PARTS; part++)
            ntt_backward(spectrum_row(s, i, part), s.length, roots_of(tools, i), prime->q);
    }
    for (size_t k = start; k < end; k++) {
        for (size_t part = 0; part < FE_PARTS; part++) {
            for (size_t i = 0; i < NTT_PRIME_COUNT; i++) {
                uint64_t residue = spectrum_row(s, i, part)[(0 - k) & (s.length - 1)];
                residues[i] = residue_trim(residue_mul(residue, scale[i], &NTT_PRIMES[i]), NTT_PRIMES[i].q);
            }
            fp_from_residues(FE_PART(&out[k - start], part), residues);
        }
    }
}

#endif
