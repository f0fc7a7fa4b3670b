/* More on the elements of F_p or F_p^2: powers, many inverses at once, and a sequence to search in. */
#ifndef VELUFORGE_FIELD_ELEMENTS_H
#define VELUFORGE_FIELD_ELEMENTS_H

#include "../base/integer.h"
#include "fe.h"
#include "fp_bytes.h"

#define POWER_WINDOW 3
#define FIRST_SAMPLE UINT64_C(0x9e3779b97f4a7c15)

/* a^exponent, for `bits` bits in little-endian bytes. The time depends on `bits` alone. */
OUT_OF_LINE void fe_pow(fe *r, const fe *a, const uint8_t *exponent, size_t bits)
{
    fe table[1 << POWER_WINDOW], factor;
    fe_product power;
    size_t entries = (size_t)1 << smaller(bits, POWER_WINDOW);
    fe_set_one(&table[0]);
    table[1] = *a;
    for (size_t n = 2; n < entries; n++)
        fe_mul(&table[n], &table[n - 1], a);
    fe_product_start(&power);
    while (bits) {
        uint64_t digit = 0;
        do {
            digit = 2 * digit + scalar_bit(exponent, --bits);
            if (power.started)
                fe_sqr(&power.value, &power.value);
        } while (bits % POWER_WINDOW);
        factor = table[0];
        for (size_t n = 1; n < entries; n++)
            fe_select(&factor, word_mask(word_is_zero(digit ^ n)), &table[n], &factor);
        fe_product_include(&power, &factor);
    }
    *r = power.value;
    wipe(table, sizeof table);
}

/* By one inversion, in constant time. 0 gives 0, and spoils no other. The two arrays do not overlap. */
OUT_OF_LINE void fe_inv_many(fe *inverses, const fe *elements, size_t count)
{
    fe one, product, factor;
    fe_set_one(&one);
    product = one;
    for (size_t n = 0; n < count; n++) {
        uint64_t is_zero = fe_is_zero(&elements[n]);
        fe_select(&inverses[n], is_zero, &elements[n], &product);
        fe_select(&factor, is_zero, &one, &elements[n]);
        fe_mul(&product, &product, &factor);
    }
    fe_inv(&product, &product);
    for (size_t n = count; n-- > 0;) {
        fe_mul(&inverses[n], &inverses[n], &product);
        fe_select(&factor, fe_is_zero(&elements[n]), &one, &elements[n]);
        fe_mul(&product, &product, &factor);
    }
}

/* A fixed sequence that runs through the whole field. Stored bases depend on it, so it never changes.
 *
 * It starts far from 0, since for many of our primes all small numbers are squares. In F_p^2 it follows a cubic: on a
 * line through r, every x - r would be a square or none would, and the searches need both. */
OUT_OF_LINE void fe_sample(fe *r, uint32_t index)
{
    fp_from_word(FE_PART(r, 0), FIRST_SAMPLE + index);
    uint64_t cube = (uint64_t)index * index * index;
    if (FE_PARTS == 2)
        fp_from_word(FE_PART(r, 1), 1 + cube + (FP_LIMBS == 1 ? index / FP_MODULUS[0] : 0));
}

/* The number of the field's elements, less one. */
OUT_OF_LINE void unit_count(integer *r)
{
    integer below, above;
    integer_beside_p(&below, -1);
    integer_beside_p(&above, 1);
    if (FE_PARTS == 2)
        integer_mul(r, &below, &above);
    else
        *r = below;
}

#endif
