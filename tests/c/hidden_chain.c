/* Padded chains against the ladder, for each choice among all degrees and points of each prime order.
 * Prints how often a chain met a difference at infinity and kept its point. */
#include <assert.h>
#include <stdio.h>

#include "runtime/csidh/exchange.c"

static int same_point(const point *p, const point *q)
{
    fe left, right;
    fe_mul(&left, &p->x, &q->z);
    fe_mul(&right, &p->z, &q->x);
    return fe_equal(&left, &right) && !(fe_is_zero(&p->x) & fe_is_zero(&p->z));
}

static point point_of_order(size_t torsion, const curve *e)
{
    for (uint64_t x = 2;; x++) {
        point p = {FP_ONE, FP_ONE};
        fp_from_word(&p.x, x);
        xmul_word_vartime(&p, &p, (FP_MODULUS[0] + 1) / TORSION_PRIMES[torsion].prime, e);
        if (!fe_is_zero(&p.z))
            return p;
    }
}

int main(void)
{
    curve e;
    unsigned kept = 0;
    curve_from_a(&e, &START_A);
    for (size_t order = 0; order < DEGREE_COUNT; order++) {
        for (size_t choice = 0; choice < DEGREE_COUNT; choice++) {
            uint64_t chosen[DEGREE_COUNT] = {0};
            chosen[choice] = ~UINT64_C(0);
            const hidden_degree degree = {ACTION_DEGREES, chosen, DEGREE_COUNT};
            point p = point_of_order(order, &e), expected, pair[2] = {p};
            point_set_infinity(&pair[1]);
            xmul_word_vartime(&expected, &p, TORSION_PRIMES[choice].prime, &e);
            multiply_by_hidden(pair, 2, &degree, &e);
            assert(same_point(&pair[0], &expected) || (order < choice && same_point(&pair[0], &p)));
            assert(fe_is_zero(&pair[1].z) && !fe_is_zero(&pair[1].x));
            kept += !same_point(&pair[0], &expected);

            multiply_by_unchosen(&p, 1, &degree, &e);
            assert(!fe_is_zero(&p.z) == (order == choice));
        }
    }
    printf("%u\n", kept);
}
