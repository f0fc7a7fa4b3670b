/* A root of a monic cubic f, by the method of Cantor and Zassenhaus. Variable time.
 *
 * (X + k)^((q - 1)/2) is 1 or -1 at each root in the field, and at no other.
 */
#ifndef VELUFORGE_POLY_CUBIC_ROOT_H
#define VELUFORGE_POLY_CUBIC_ROOT_H

#include "../field/elements.h"

/* Three roots escape a try with probability 1/4. */
#define MOST_ROOT_TRIES 256

/* Of degree at most 4, with the constant first. */
typedef struct {
    fe of[5];
} short_polynomial;

/* -1 for 0. */
OUT_OF_LINE int short_degree(const short_polynomial *a)
{
    int degree = 4;
    while (degree >= 0 && fe_is_zero(&a->of[degree]))
        degree--;
    return degree;
}

OUT_OF_LINE void short_reduce(short_polynomial *r, const short_polynomial *monic)
{
    int degree = short_degree(monic);
    for (int top = 4; top >= degree; top--) {
        fe lead = r->of[top], term;
        for (int n = 0; n <= degree; n++) {
            fe_mul(&term, &lead, &monic->of[n]);
            fe_sub(&r->of[top - degree + n], &r->of[top - degree + n], &term);
        }
    }
}

/* r = r*a mod f, for factors of degree at most 2. */
OUT_OF_LINE void short_mul(short_polynomial *r, const short_polynomial *a, const short_polynomial *f)
{
    short_polynomial product;
    fe term;
    memset(&product, 0, sizeof product);
    for (int n = 0; n < 9; n++) {
        fe_mul(&term, &r->of[n / 3], &a->of[n % 3]);
        fe_add(&product.of[n / 3 + n % 3], &product.of[n / 3 + n % 3], &term);
    }
    short_reduce(&product, f);
    *r = product;
}

/* r becomes its monic greatest common divisor with the monic f. Returns the degree of that. */
OUT_OF_LINE int short_gcd(short_polynomial *r, const short_polynomial *f)
{
    short_polynomial last = *f, rest = *r;
    for (int degree; (degree = short_degree(&rest)) >= 0;) {
        fe scale;
        fe_inv(&scale, &rest.of[degree]);
        for (int n = 0; n <= degree; n++)
            fe_mul(&rest.of[n], &rest.of[n], &scale);
        *r = last;
        last = rest;
        short_reduce(r, &last);
        rest = *r;
    }
    *r = last;
    return short_degree(r);
}

/* Returns whether there is one. */
OUT_OF_LINE int cubic_root(fe *root, const short_polynomial *f)
{
    integer units;
    unit_count(&units);
    for (uint32_t tried = 0; tried < MOST_ROOT_TRIES; tried++) {
        short_polynomial linear, power;
        memset(&linear, 0, sizeof linear);
        fe_sample(&linear.of[0], tried);
        fe_set_one(&linear.of[1]);
        power = linear;
        for (size_t index = units.bits - 1; index-- > 1;) {
            short_mul(&power, &power, f);
            if (scalar_bit(units.bytes, index))
                short_mul(&power, &linear, f);
        }
        int roots = 0;
        fe_add(&power.of[0], &power.of[0], &linear.of[1]);
        for (int value = -1; value <= 1; value++) {
            short_polynomial factor = power;
            int degree = short_gcd(&factor, f);
            if (degree == 1)
                fe_neg(root, &factor.of[0]);
            if (degree == 2)
                fe_sub(root, &factor.of[1], &f->of[2]);
            if (degree == 1 || degree == 2)
                return 1;
            roots += degree;
            fe_sub(&power.of[0], &power.of[0], &linear.of[1]);
        }
        if (!roots)
            break;
    }
    return 0;
}

#endif
