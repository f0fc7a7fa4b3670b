/* A row of TORSION_PRIMES: an odd prime of p + 1, with its differential chain. */
#ifndef VELUFORGE_CURVE_TORSION_PRIME_H
#define VELUFORGE_CURVE_TORSION_PRIME_H

#include <stdint.h>

typedef struct {
    uint32_t prime, exponent;
    uint32_t position;  /* among the degrees */
    uint32_t logarithm; /* rounded down */
    uint32_t chain_length;
    uint64_t chain; /* a bit for each step, the first lowest */
} torsion_prime;

#define NOT_A_DEGREE UINT32_MAX

#endif
