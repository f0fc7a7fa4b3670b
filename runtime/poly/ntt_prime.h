/* A row of NTT_PRIMES. */
#ifndef VELUFORGE_POLY_NTT_PRIME_H
#define VELUFORGE_POLY_NTT_PRIME_H

#include <stdint.h>

/* With W = 2^64 and M the product of all the primes: */
typedef struct {
    uint64_t q;
    uint64_t inverse;          /* 1/q mod W */
    uint64_t one;              /* W mod q */
    uint64_t root;             /* W times a root of unity of order NTT_MAX_LENGTH */
    uint64_t nonresidue;       /* W*i^2 mod q */
    uint64_t cofactor_inverse; /* W^3/(M/q) mod q */
} ntt_prime;

#endif
