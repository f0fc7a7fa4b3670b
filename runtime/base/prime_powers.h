/* A smooth order, as its prime powers in ascending order. An exponent may be 0. */
#ifndef VELUFORGE_BASE_PRIME_POWERS_H
#define VELUFORGE_BASE_PRIME_POWERS_H

#include "integer.h"

typedef PREFIXED(prime_power) prime_power;

static inline int is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

/* Returns whether it fits. */
OUT_OF_LINE int product_of_powers(integer *r, const prime_power *powers, size_t count)
{
    integer_set(r, 1);
    for (size_t n = 0; n < count; n++)
        if (!integer_mul_power(r, powers[n].prime, powers[n].exponent))
            return 0;
    return 1;
}

/* Checks a caller's list, and gives its product. */
OUT_OF_LINE int read_order(integer *r, const prime_power *order, size_t factors)
{
    for (size_t n = 0; n < factors; n++)
        if (!is_prime(order[n].prime) || (n && order[n].prime <= order[n - 1].prime))
            return ERROR_ARGUMENT;
    return product_of_powers(r, order, factors) ? OK : ERROR_ARGUMENT;
}

#endif
