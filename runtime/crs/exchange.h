/* The exchange. A private key has a signed byte for each degree, or two where a bound exceeds 127. */
#ifndef VELUFORGE_CRS_EXCHANGE_H
#define VELUFORGE_CRS_EXCHANGE_H

#include "crs_constants.h"

#include "action.h"

static inline size_t exponent_bytes(size_t position)
{
    return DIRECTIONS[position][0].bound > 127 || DIRECTIONS[position][1].bound > 127 ? 2 : 1;
}

static int read_private_key(int32_t exponents[DEGREE_COUNT], const uint8_t *key)
{
    for (size_t i = 0; i < DEGREE_COUNT; key += exponent_bytes(i++)) {
        int wide = exponent_bytes(i) == 2;
        int32_t plain = wide ? key[0] | key[1] << 8 : key[0], sign = wide ? 0x8000 : 0x80;
        exponents[i] = (plain ^ sign) - sign;
        if (exponents[i] > (int32_t)DIRECTIONS[i][0].bound || -exponents[i] > (int32_t)DIRECTIONS[i][1].bound)
            return ERROR_PRIVATE_KEY;
    }
    return OK;
}

/* Adds no bias to what SHAKE256 makes of the seed, so there are 2^256 keys at most. A seed keeps its key. */
static void draw_private_key(uint8_t *key, const uint8_t seed[SEED_BYTES])
{
    shake draws;
    draws_for_key(&draws, seed);
    for (size_t i = 0; i < DEGREE_COUNT; i++) {
        uint64_t up = DIRECTIONS[i][0].bound, down = DIRECTIONS[i][1].bound;
        uint64_t exponent = draw_word_up_to(&draws, up + down) - down;
        for (size_t n = 0; n < exponent_bytes(i); n++)
            *key++ = (uint8_t)(exponent >> 8 * n);
    }
    wipe(&draws, sizeof draws);
}

/* The private key's action on the curve a, as the bytes of a public key. */
static int apply_private_key(const context *ctx, const uint8_t *const *tables, uint8_t out[FP_BYTES],
                             const uint8_t *key, fp a)
{
    int32_t exponents[DEGREE_COUNT];
    int status = read_private_key(exponents, key);
    if (!status && !(status = follow_route(ctx, &a, &(route){exponents, 0, DEGREE_COUNT, STEP_AUTO, tables})))
        fp_to_montgomery_bytes(out, &a);
    wipe(exponents, sizeof exponents);
    wipe(&a, sizeof a);
    return status;
}

static int keygen_from_seed(const context *ctx, const uint8_t *const *tables,
                            uint8_t private_key[PRIVATE_KEY_BYTES], uint8_t public_key[FP_BYTES],
                            const uint8_t seed[SEED_BYTES])
{
    uint8_t drawn[PRIVATE_KEY_BYTES];
    draw_private_key(drawn, seed);
    int status = apply_private_key(ctx, tables, public_key, drawn, START_A);
    if (!status)
        memcpy(private_key, drawn, sizeof drawn);
    wipe(drawn, sizeof drawn);
    return status;
}

#endif
