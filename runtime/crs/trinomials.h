/* Finding the modulus of F_(p^d), and products modulo it. Variable time. */
#ifndef VELUFORGE_CRS_TRINOMIALS_H
#define VELUFORGE_CRS_TRINOMIALS_H

#include "crs_constants.h"

#include "extension.h"
#include "frobenius.h"

static inline size_t karatsuba_cutoff(void)
{
    return (poly_tools){CROSSOVERS, 0, NULL}.karatsuba_from;
}

static inline void acc_add_multiple(fp_acc *sum, const fp_acc *term, int32_t times)
{
    for (; times > 0; times--)
        fp_acc_add(sum, sum, term);
    for (; times < 0; times++)
        fp_acc_sub(sum, sum, term);
}

size_t extension_product(const extension *field, const fp *a, size_t a_length, const fp *b, size_t b_length)
{
    const trinomial *modulus = &field->modulus;
    size_t length = a_length + b_length - 1, degree = modulus->degree;
    fp_acc *wide = field->wide;
    if (a == b && a_length == b_length)
        wide_square(wide, (poly){a, a_length}, karatsuba_cutoff(), field->memory);
    else
        wide_range(wide, (poly){a, a_length}, (poly){b, b_length}, 0, length, 0, karatsuba_cutoff(),
                   field->memory);
    for (; length > degree; length--) {
        size_t low = length - 1 - degree;
        acc_add_multiple(&wide[low + modulus->middle], &wide[length - 1], modulus->sign);
        acc_add_multiple(&wide[low], &wide[length - 1], modulus->constant);
    }
    return length;
}

static inline int trinomial_is_in_range(const trinomial *t)
{
    return t->degree >= 1 && t->degree <= MAX_EXTENSION && t->middle <= t->degree / 2 && t->sign >= -1 &&
           t->sign <= 1 && t->constant >= -MAX_TRINOMIAL_CONSTANT && t->constant <= MAX_TRINOMIAL_CONSTANT;
}

/* It has no modulus but for its degree, and no Frobenius. */
static extension extension_in(scratch *memory, uint32_t degree)
{
    extension field = {.modulus.degree = degree, .wide = TAKE(memory, fp_acc, 2 * degree)};
    field.memory = scratch_split(memory, karatsuba_bytes(2 * degree));
    return field;
}

static void fp_sub_small(fp *r, int32_t small)
{
    fp size;
    fp_from_word(&size, (uint64_t)(small < 0 ? -small : small));
    (small < 0 ? fp_add : fp_sub)(r, r, &size);
}

/* Ben-Or's test: no factor in common with any X^(p^i) - X up to half the degree. Fills the matrix of
 * Frobenius. */
static int is_irreducible(fp *frobenius, const extension *field, const poly_tools *tools, scratch memory)
{
    size_t d = field->modulus.degree;
    fp *f = TAKE(&memory, fp, d + 1), *image = TAKE(&memory, fp, d), *power = TAKE(&memory, fp, d);
    memset(f, 0, d * sizeof *f);
    f[d] = FP_ONE;
    fp_sub_small(&f[field->modulus.middle], field->modulus.sign);
    fp_sub_small(&f[0], field->modulus.constant);
    x_to_the_p(image, f, d, tools, memory);
    if (linear_factors(f, d, image, memory).length > 1)
        return 0;

    memset(power, 0, d * sizeof *power);
    power[0] = FP_ONE;
    for (size_t i = 0; i < d; i++) {
        extension_product(field, power, d, image, d);
        for (size_t j = 0; j < d; j++) {
            frobenius[j * d + i] = power[j];
            fp_acc_reduce(&power[j], &field->wide[j]);
        }
    }
    for (size_t i = 2; i <= d / 2; i++) {
        for (size_t j = 0; j < d; j++)
            fe_dot(&power[j], frobenius + j * d, image, d, 1);
        memcpy(image, power, d * sizeof *image);
        if (linear_factors(f, d, image, memory).length > 1)
            return 0;
    }
    return 1;
}

/* What find_extension keeps, and what it needs besides. */
static uint64_t extension_bytes(uint32_t degree)
{
    scratch memory = MEASURING;
    extension_in(&memory, degree);
    poly_tools tools = tools_in(&memory, degree + 1);
    return memory.used + elements_bytes(degree * degree) + 3 * elements_bytes(degree + 1) +
           x_to_the_p_bytes(&tools, degree);
}

/* The first irreducible X^d - sign*X^middle - constant, by the size of the constant. */
static int find_extension(const context *ctx, extension *field, uint32_t degree, scratch *memory)
{
    *field = extension_in(memory, degree);
    fp *frobenius = TAKE(memory, fp, degree * degree);
    field->frobenius = frobenius;
    if (degree == 1)
        return OK;
    scratch local = *memory;
    poly_tools tools = tools_in(&local, degree + 1);
    for (int32_t size = 1; size <= MAX_TRINOMIAL_CONSTANT; size++) {
        for (uint32_t choice = 2; choice < 4 * (degree / 2 + 1); choice++) {
            uint32_t middle = choice / 4;
            int32_t sign = !middle ? 0 : choice & 2 ? 1 : -1;
            field->modulus = (trinomial){degree, middle, sign, choice & 1 ? size : -size};
            if (is_irreducible(frobenius, field, &tools, local))
                return OK;
            int status = report_progress(ctx, 0, 1);
            if (status)
                return status;
        }
    }
    return ERROR_METHOD;
}

#endif
