/* Multiplication by the primes of p + 1, along differential addition chains. */
#ifndef VELUFORGE_CURVE_DIFFERENTIAL_CHAIN_H
#define VELUFORGE_CURVE_DIFFERENTIAL_CHAIN_H

#include "torsion_tables.h"

#include "ladder.h"

/* Field products in xmul_chain. */
static inline uint32_t chain_products(const torsion_prime *factor)
{
    return 6 * (2u + factor->chain_length);
}

/* From (a, b, c) = (1, 2, 3), a step goes to (b, c, b + c) for bit 0 and to (a, c, a + c) for bit 1.
 *
 * Replaces P, of odd order, by a generator of the group that [prime]P generates. That is [prime]P unless a
 * difference on the way was infinity. Then the chain ends in (0 : 0), and P is kept: its order is below the prime.
 * A point of even order stays one. The time depends on the prime alone. */
static void xmul_chain(point *p, const torsion_prime *factor, const curve *e)
{
    multiple stored[3], *a = &stored[0], *b = &stored[1], *c = &stored[2];
    multiple_of(a, p);
    multiple_dbl(b, &a->y_form, e);
    yadd(&c->x_form, &a->y_form, &b->y_form, p);
    for (unsigned step = 0; step < factor->chain_length; step++) {
        multiple *kept = factor->chain >> step & 1 ? a : b, *difference = kept == a ? b : a;
        ypoint_of(&c->y_form, &c->x_form);
        yadd(&difference->x_form, &kept->y_form, &c->y_form, &difference->x_form);
        a = kept;
        b = c;
        c = difference;
    }
    point_select(p, fe_is_zero(&c->x_form.x) & fe_is_zero(&c->x_form.z), p, &c->x_form);
}

/* Multiplies by all of p + 1 but one copy of each torsion prime. The 2-part goes first, as the chains need. */
static inline void clear_fixed_cofactor(point *p, const curve *e)
{
    for (unsigned i = 0; i < P_PLUS_1_TWOS; i++)
        xdbl(p, p, e);
    xmul_vartime(p, p, P_PLUS_1_REST, 8 * sizeof P_PLUS_1_REST, e);
    for (size_t i = 0; i < TORSION_PRIME_COUNT; i++)
        for (unsigned power = 1; power < TORSION_PRIMES[i].exponent; power++)
            xmul_chain(p, &TORSION_PRIMES[i], e);
}

#endif
