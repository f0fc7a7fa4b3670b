/* Private keys: their bytes, their key space and unbiased sampling. Constant time. */
#ifndef VELUFORGE_CSIDH_PRIVATE_KEY_H
#define VELUFORGE_CSIDH_PRIVATE_KEY_H

#include "exchange_constants.h"

#include "../random/draws.h"

static inline size_t exponent_bytes(const key_batch *batch)
{
    return batch->bound > 127 && !DETERMINISTIC ? 2 : 1;
}

static inline void read_exponents(int32_t *exponents, const uint8_t *bytes)
{
    for (const key_batch *batch = KEY_BATCHES; batch < KEY_BATCHES + BATCH_COUNT; batch++) {
        size_t length = exponent_bytes(batch);
        int32_t sign = length == 2 ? 0x8000 : 0x80;
        for (size_t n = 0; n < batch->width; n++, bytes += length)
            *exponents++ = ((bytes[0] | (length == 2 ? bytes[1] << 8 : 0)) ^ sign) - sign;
    }
}

static inline void write_exponents(uint8_t *bytes, const int32_t *exponents)
{
    for (const key_batch *batch = KEY_BATCHES; batch < KEY_BATCHES + BATCH_COUNT; batch++)
        for (size_t n = 0; n < batch->width; n++, exponents++)
            for (size_t byte = 0; byte < exponent_bytes(batch); byte++)
                *bytes++ = (uint8_t)((uint32_t)*exponents >> 8 * byte);
}

static inline int check_exponents(const int32_t *exponents)
{
    uint64_t outside = 0;
    for (const key_batch *batch = KEY_BATCHES; batch < KEY_BATCHES + BATCH_COUNT; batch++) {
        uint64_t total = 0;
        for (size_t n = 0; n < batch->width; n++) {
            uint64_t exponent = (uint64_t)*exponents++, negative = word_sign_mask(exponent);
            uint64_t size = (exponent ^ negative) - negative;
            total += size;
            outside |= DETERMINISTIC ? word_less(1, size) : 0;
            outside |= KEY_RULE == RULE_NONNEGATIVE ? negative & 1 : 0;
        }
        outside |= word_less(batch->bound, total);
        outside |= KEY_RULE == RULE_PARITY ? (total ^ batch->bound) & 1 : 0;
    }
    return declassified(outside, PUBLIC_REFUSAL, 0) ? ERROR_PRIVATE_KEY : OK;
}

/* A mask: is the next of `left` items among the `*wanted` that are still to be picked from them? */
static inline uint64_t pick_next(shake *draws, uint64_t *wanted, uint64_t left)
{
    uint64_t picked = word_less(draw_word_up_to(draws, left - 1), *wanted);
    *wanted -= picked;
    return word_mask(picked);
}

/* A batch has 2^k * binom(width, k) * binom(bound, k) keys with k exponents that are not 0. So draw k with
 * that weight, then k of the degrees, then k of the numbers 1 ... bound as the running sums of their
 * sizes, then signs. The deterministic rule has sizes of 1, and so no binom(bound, k).
 * `work` has room for the batch's width, and for its count of keys. */
static void draw_batch(int32_t *exponents, shake *draws, const key_batch *batch, uint64_t *work)
{
    size_t words = batch->count_words, most = smaller(batch->width, batch->bound);
    const uint64_t *last_keys = &LAST_KEY_NUMBERS[batch->last_keys];
    uint64_t used = 0, rank = 0;
    draw_up_to(work, draws, last_keys + most * words, words);
    for (size_t k = 0; k < most; k++)
        used += words_less(last_keys + k * words, work, words) & 1;

    /* Each picked degree gets its rank among those, from 1; the others get 0. */
    uint64_t wanted = used;
    for (size_t n = 0; n < batch->width; n++) {
        uint64_t picked = pick_next(draws, &wanted, batch->width - n);
        rank += picked & 1;
        work[n] = rank & picked;
        exponents[n] = DETERMINISTIC ? (int32_t)(picked & 1) : 0;
    }
    wanted = used;
    for (uint64_t left = DETERMINISTIC ? 0 : batch->bound; left > 0; left--) {
        for (size_t n = 0; n < batch->width; n++)
            exponents[n] += (int32_t)word_is_zero(work[n] ^ word_barrier(used - wanted + 1));
        pick_next(draws, &wanted, left);
    }
    for (size_t n = 0; n < batch->width; n++) {
        int32_t negative = -(int32_t)word_barrier(draw_word_up_to(draws, 1));
        exponents[n] = (exponents[n] ^ negative) - negative;
    }
}

/* The same seed always gives the same key. `work` has DEGREE_COUNT words. */
OUT_OF_LINE void draw_exponents(int32_t *exponents, const uint8_t *seed, uint64_t *work)
{
    shake draws;
    draws_for_key(&draws, seed);
    for (const key_batch *batch = KEY_BATCHES; batch < KEY_BATCHES + BATCH_COUNT; batch++) {
        int32_t *own = exponents + batch->first, bound = (int32_t)batch->bound;
        if (batch->width > 1 && bound)
            draw_batch(own, &draws, batch, work);
        else if (batch->width > 1)
            memset(own, 0, batch->width * sizeof *own);
        else if (KEY_RULE == RULE_NONNEGATIVE)
            *own = (int32_t)draw_word_up_to(&draws, batch->bound);
        else if (KEY_RULE == RULE_PARITY)
            *own = 2 * (int32_t)draw_word_up_to(&draws, batch->bound) - bound;
        else
            *own = (int32_t)draw_word_up_to(&draws, 2 * batch->bound) - bound;
    }
}

#endif
