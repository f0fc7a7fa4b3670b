/* The order of a point, from a smooth multiple of it. Variable time. */
#ifndef VELUFORGE_TORSION_ORDER_H
#define VELUFORGE_TORSION_ORDER_H

#include "../base/prime_powers.h"
#include "../curve/ladder.h"

/* The k for which P has order prime^k, or a number above `most` if no k up to that will do. */
OUT_OF_LINE uint32_t order_exponent(const point *p, uint32_t prime, uint32_t most, const curve *e)
{
    point power = *p;
    uint32_t exponent = 0;
    for (; exponent <= most && !fe_is_zero(&power.z); exponent++) {
        if (prime == 2)
            xdbl(&power, &power, e);
        else
            xmul_word_vartime(&power, &power, prime, e);
    }
    return exponent;
}

OUT_OF_LINE void xmul_by_powers(point *r, const point *p, const prime_power *powers, size_t count, const curve *e)
{
    integer product;
    product_of_powers(&product, powers, count);
    xmul_vartime(r, p, product.bytes, product.bits, e);
}

/* Each prime's exponent in the order of P, for a multiple of that order. Each half of the primes clears the other. */
static void find_order(uint32_t *exponents, const point *p, const prime_power *killer, size_t factors, const curve *e)
{
    size_t half = factors / 2;
    point part;
    if (factors == 1)
        *exponents = order_exponent(p, killer->prime, killer->exponent, e);
    if (!half)
        return;
    xmul_by_powers(&part, p, killer + half, factors - half, e);
    find_order(exponents, &part, killer, half, e);
    xmul_by_powers(&part, p, killer, half, e);
    find_order(exponents + half, &part, killer + half, factors - half, e);
}

#endif
