/* Unbiased draws from a SHAKE256 stream, by rejection. Time does not depend on the draws that are kept. */
#ifndef VELUFORGE_RANDOM_DRAWS_H
#define VELUFORGE_RANDOM_DRAWS_H

#include "../base/context.h"
#include "../base/declassify.h"
#include "../field/fe.h"
#include "../field/fp_bytes.h"
#include "shake.h"

#define SEED_BYTES 32

/* A stream from fresh random bytes and from `input`, which keeps it unpredictable if the random source is
 * weak: a secret input hides it, and a public one cannot be chosen to suit it. */
OUT_OF_LINE int draws_start(shake *draws, const context *ctx, const void *input, size_t bytes, int is_public)
{
    uint8_t seed[SEED_BYTES];
    int status = random_bytes(ctx, seed, sizeof seed);
    if (!status) {
        for (size_t n = 0; is_public && n < sizeof seed; n++)
            seed[n] = (uint8_t)declassified(seed[n], PUBLIC_CHALLENGE, 0);
        *draws = (shake){0};
        shake_absorb(draws, seed, sizeof seed);
        shake_absorb(draws, input, bytes);
        shake_finish(draws);
    }
    wipe(seed, sizeof seed);
    return status;
}

/* The stream that a private key is drawn from. The same seed must give the same key in every release. */
static inline void draws_for_key(shake *draws, const uint8_t *seed)
{
    static const char label[] = "veluforge keygen";
    *draws = (shake){0};
    shake_absorb(draws, label, sizeof label - 1);
    shake_absorb(draws, seed, SEED_BYTES);
    shake_finish(draws);
}

/* A mask: is a < b? Both have `words` words, the least significant first. */
static inline uint64_t words_less(const uint64_t *a, const uint64_t *b, size_t words)
{
    uint64_t borrow = 0;
    for (size_t n = 0; n < words; n++)
        word_sub(&borrow, a[n], b[n]);
    return word_mask(borrow);
}

/* A number from 0 to `most`, whose top word is not 0. A try reads as many bytes as `most` has, and drops
 * the bits above its length. */
OUT_OF_LINE void draw_up_to(uint64_t *out, shake *draws, const uint64_t *most, size_t words)
{
    unsigned spare_bits = (unsigned)__builtin_clzll(most[words - 1]);
    do {
        for (size_t n = 0; n + 1 < words; n++)
            out[n] = shake_squeeze(draws, 8);
        out[words - 1] = shake_squeeze(draws, 8 - spare_bits / 8) & UINT64_MAX >> spare_bits;
    } while (declassified(words_less(most, out, words), PUBLIC_REJECTION, 0));
}

static inline uint64_t draw_word_up_to(shake *draws, uint64_t most)
{
    uint64_t word = 0;
    if (most)
        draw_up_to(&word, draws, &most, 1);
    return word;
}

static inline void draw_element(fp *r, shake *draws)
{
    fp most;
    memcpy(most.limbs, FP_MODULUS, sizeof most.limbs);
    most.limbs[0]--;
    draw_up_to(r->limbs, draws, most.limbs, FP_LIMBS);
}

#if FE_LANES == 1
#define draw_in_each_lane draw_element
#else
static inline void draw_in_each_lane(fe *r, shake *draws)
{
    fp drawn[FE_LANES];
    const fp *elements[FE_LANES];
    for (size_t lane = 0; lane < FE_LANES; lane++) {
        draw_element(&drawn[lane], draws);
        elements[lane] = &drawn[lane];
    }
    FE(gather)(r, elements);
}
#endif

#endif
