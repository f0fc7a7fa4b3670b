/* The form in which a fixed exponent is tabulated. fp_powers.h follows it. */
#ifndef VELUFORGE_FIELD_ADDITION_CHAIN_H
#define VELUFORGE_FIELD_ADDITION_CHAIN_H

#include <stdint.h>

/* r[target] = r[source]^(2^squarings) * r[factor], starting from r[0] = x. */
typedef struct {
    uint8_t target, source, factor;
    uint16_t squarings;
} chain_step;

typedef struct {
    const chain_step *steps;
    uint32_t length, result;
} addition_chain;

#define NO_FACTOR 255

#endif
