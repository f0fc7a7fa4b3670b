/* A row of LANE_GROUPS, in the notation of ifma_kernels.h. */
#ifndef VELUFORGE_IFMA_LANE_GROUP_H
#define VELUFORGE_IFMA_LANE_GROUP_H

#include <stdint.h>

/* Eight primes just below 2^50. With M the product of the first LANE_PRIME_COUNT of all: */
typedef struct {
    _Alignas(64) uint64_t q[8];
    uint64_t inverse[8];          /* 1/q mod D */
    uint64_t one[8];              /* D mod q */
    uint64_t root[8];             /* D times a root of unity of order 2^LANE_MAX_LENGTH_BITS */
    uint64_t nonresidue[8];       /* D*i^2 mod q */
    uint64_t cofactor_inverse[8]; /* D^3/(M/q) mod q, or 0 if q does not divide M */
} lane_group;

#endif
