/* SHAKE256 of FIPS 202. Time depends on lengths alone. */
#ifndef VELUFORGE_RANDOM_SHAKE_H
#define VELUFORGE_RANDOM_SHAKE_H

#include <stddef.h>
#include <stdint.h>

#include "../field/word.h"

#define SHAKE_RATE 136

/* Starts as all zeros. Absorb, finish once, then squeeze. */
typedef struct {
    uint64_t lanes[25];
    size_t offset;
} shake;

static inline uint64_t rotated_left(uint64_t word, unsigned count)
{
    return word << count % 64 | word >> (64 - count % 64) % 64;
}

OUT_OF_LINE void keccak_permute(uint64_t state[25])
{
    static const uint8_t rotations[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                          25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    unsigned feedback = 1; /* the shift register that gives the round constants */
    for (unsigned round = 0; round < 24; round++) {
        uint64_t parity[5], moved[25];
#pragma GCC unroll 5
        for (unsigned x = 0; x < 5; x++)
            parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
#pragma GCC unroll 25
        for (unsigned n = 0; n < 25; n++) {
            unsigned x = n % 5, y = n / 5;
            uint64_t mixed = state[n] ^ parity[(x + 4) % 5] ^ rotated_left(parity[(x + 1) % 5], 1);
            moved[y + (2 * x + 3 * y) % 5 * 5] = rotated_left(mixed, rotations[n]);
        }
#pragma GCC unroll 25
        for (unsigned n = 0; n < 25; n++)
            state[n] = moved[n] ^ (~moved[n / 5 * 5 + (n + 1) % 5] & moved[n / 5 * 5 + (n + 2) % 5]);
        for (unsigned bit = 0; bit < 7; bit++) {
            state[0] ^= (uint64_t)(feedback & 1) << ((1u << bit) - 1);
            feedback = feedback << 1 ^ (feedback >> 7) * 0x171;
        }
    }
}

static inline void shake_add_byte(shake *sponge, size_t offset, uint8_t byte)
{
    sponge->lanes[offset / 8] ^= (uint64_t)byte << offset % 8 * 8;
}

OUT_OF_LINE void shake_absorb(shake *sponge, const void *bytes, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        shake_add_byte(sponge, sponge->offset++, ((const uint8_t *)bytes)[n]);
        if (sponge->offset == SHAKE_RATE) {
            keccak_permute(sponge->lanes);
            sponge->offset = 0;
        }
    }
}

static inline void shake_finish(shake *sponge)
{
    shake_add_byte(sponge, sponge->offset, 0x1f);
    shake_add_byte(sponge, SHAKE_RATE - 1, 0x80);
    sponge->offset = SHAKE_RATE;
}

/* The next `count` bytes, at most 8, as a little-endian number. */
OUT_OF_LINE uint64_t shake_squeeze(shake *sponge, size_t count)
{
    uint64_t word = 0;
    for (size_t n = 0; n < count; n++, sponge->offset++) {
        if (sponge->offset == SHAKE_RATE) {
            keccak_permute(sponge->lanes);
            sponge->offset = 0;
        }
        word |= (sponge->lanes[sponge->offset / 8] >> sponge->offset % 8 * 8 & 0xff) << 8 * n;
    }
    return word;
}

#endif
