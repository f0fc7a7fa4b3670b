/* The public powers, pairings and logarithms, over the field of the instance that comes before this file. */
#include "logarithm.h"
#include "pairings.h"

void FIELD_PREFIXED(pow)(fe *r, const fe *a, const uint8_t *exponent, size_t bits)
{
    fe_pow(r, a, exponent, bits);
}

void FIELD_PREFIXED(inv_many)(fe *inverses, const fe *elements, size_t count)
{
    fe_inv_many(inverses, elements, count);
}

int FIELD_PREFIXED(log_vartime)(const context *ctx, uint8_t logarithm[sizeof(fe)], const fe *a, const fe *generator,
    const prime_power *order, size_t factors)
{
    integer n;
    int status = read_order(&n, order, factors);
    return status ? status : find_logarithms(ctx, (uint8_t *[]){logarithm}, a, 1, generator, order, factors);
}

int FE_PREFIXED(weil_pairing)(fe *r, const xy_point *p, const xy_point *q, const uint8_t *order, size_t bits,
    const xy_curve *e)
{
    integer n;
    if (!integer_read(&n, order, bits) || !n.bits)
        return ERROR_ARGUMENT;
    return weil_pairings(r, (const xy_point *[]){p, q}, 2, &n, e);
}

int FE_PREFIXED(tate_pairing)(fe *r, const xy_point *p, const xy_point *q, const uint8_t *order, size_t bits,
    const xy_curve *e)
{
    integer n;
    if (!integer_read(&n, order, bits) || !n.bits)
        return ERROR_ARGUMENT;
    return tate_pairing(r, p, q, &n, e);
}
