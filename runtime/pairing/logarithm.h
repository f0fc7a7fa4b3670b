/* Logarithms among the roots of unity of a smooth order, after Pohlig and Hellman. Variable time.
 *
 * A logarithm is written in the mixed radix of the order's primes. Its lower half comes from raising everything to
 * the upper primes, and its upper half from dividing the lower one out. A digit takes baby steps and giant steps.
 */
#ifndef VELUFORGE_PAIRING_LOGARITHM_H
#define VELUFORGE_PAIRING_LOGARITHM_H

#include "../base/context.h"
#include "../base/prime_powers.h"
#include "../field/elements.h"

#define MOST_LOGARITHMS 2

typedef struct {
    uint64_t fingerprint;
    uint32_t exponent, is_used;
} baby_power;

typedef struct {
    const context *ctx;
    size_t count, length; /* of the logarithms, and of their digits */
    uint32_t *primes, (*digits)[MOST_LOGARITHMS];
    baby_power *table;
} logarithm_search;

/* Every element is 1 once it has been multiplied by `inverse` to the power of its logarithm. */
typedef struct {
    fe inverse, elements[MOST_LOGARITHMS];
} logarithm_problem;

/* A power of two near the prime's root. The table has twice as many places. */
static inline uint32_t baby_count(uint32_t prime)
{
    return prime < 16 ? 1 : UINT32_C(1) << (32 - __builtin_clz(prime)) / 2;
}

/* For an order that read_order has accepted. */
static inline void logarithm_search_in(logarithm_search *s, scratch *memory, const prime_power *order, size_t factors)
{
    s->length = 0;
    for (size_t n = 0; n < factors; n++)
        s->length += order[n].exponent;
    s->primes = TAKE(memory, uint32_t, s->length);
    s->digits = scratch_take(memory, sizeof *s->digits * s->length);
    s->table = TAKE(memory, baby_power, 2 * baby_count(factors ? order[factors - 1].prime : 1));
}

static inline uint64_t logarithm_bytes(const prime_power *order, size_t factors)
{
    logarithm_search s;
    scratch memory = MEASURING;
    logarithm_search_in(&s, &memory, order, factors);
    return memory.used;
}

OUT_OF_LINE void raise_to_word(fe *r, const fe *a, uint32_t exponent)
{
    if (exponent == 2)
        fe_sqr(r, a);
    else
        fe_pow_vartime(r, a, exponent);
}

OUT_OF_LINE int is_one(const fe *a)
{
    fe one;
    fe_set_one(&one);
    return fe_equal(a, &one) != 0;
}

static inline uint64_t fingerprint_of(const fe *a)
{
    uint64_t mixed = 0;
    for (size_t part = 0; part < FE_PARTS; part++)
        mixed = (mixed + FE_PART(a, part)->limbs[0]) * FIRST_SAMPLE;
    return mixed;
}

/* Where `inverse` should have the order of the prime at this position. */
static inline int find_digits(const logarithm_search *s, const logarithm_problem *problem, size_t position)
{
    uint32_t prime = s->primes[position], babies = baby_count(prime), last_place = 2 * babies - 1;
    fe giant, walker, power;
    raise_to_word(&power, &problem->inverse, prime);
    if (is_one(&problem->inverse) || !is_one(&power))
        return ERROR_GENERATOR;
    memset(s->table, 0, 2 * babies * sizeof *s->table);
    fe_set_one(&giant);
    for (uint32_t exponent = 0; exponent < babies; exponent++) {
        uint64_t fingerprint = fingerprint_of(&giant), place = fingerprint >> 32;
        while (s->table[place & last_place].is_used)
            place++;
        s->table[place & last_place] = (baby_power){fingerprint, exponent, 1};
        fe_mul(&giant, &giant, &problem->inverse);
    }
    for (size_t n = 0; n < s->count; n++) {
        uint32_t digit = prime;
        walker = problem->elements[n];
        for (uint64_t walked = 0; digit == prime; walked += babies) {
            if (walked >= (uint64_t)prime + babies)
                return ERROR_NO_LOGARITHM;
            if (walked)
                fe_mul(&walker, &walker, &giant);
            uint64_t fingerprint = fingerprint_of(&walker), place = fingerprint >> 32;
            for (const baby_power *baby; (baby = &s->table[place & last_place])->is_used; place++) {
                if (baby->fingerprint != fingerprint)
                    continue;
                raise_to_word(&power, &problem->inverse, baby->exponent);
                if (fe_equal(&power, &walker))
                    digit = (uint32_t)((walked + prime - baby->exponent) % prime);
            }
        }
        s->digits[position][n] = digit;
    }
    return report_progress(s->ctx, position, s->length);
}

/* The digits from `start` up to `end`, where `inverse` should have the order of those primes' product. */
static int find_digits_between(const logarithm_search *s, logarithm_problem *problem, size_t start, size_t end)
{
    for (size_t middle; end - start > 1; start = middle) {
        middle = (start + end) / 2;
        logarithm_problem lower = *problem;
        for (size_t position = middle; position < end; position++) {
            raise_to_word(&lower.inverse, &lower.inverse, s->primes[position]);
            for (size_t n = 0; n < s->count; n++)
                raise_to_word(&lower.elements[n], &lower.elements[n], s->primes[position]);
        }
        int status = find_digits_between(s, &lower, start, middle);
        if (status)
            return status;
        for (size_t position = start; position < middle; position++) {
            for (size_t n = 0; n < s->count; n++) {
                if (!s->digits[position][n])
                    continue;
                raise_to_word(&lower.inverse, &problem->inverse, s->digits[position][n]);
                fe_mul(&problem->elements[n], &problem->elements[n], &lower.inverse);
            }
            raise_to_word(&problem->inverse, &problem->inverse, s->primes[position]);
        }
    }
    return find_digits(s, problem, start);
}

/* Each logarithm has as many bytes as an element. The order is one that read_order has accepted. */
OUT_OF_LINE int find_logarithms(const context *ctx, uint8_t *const *logarithms, const fe *elements, size_t count,
                                const fe *generator, const prime_power *order, size_t factors)
{
    logarithm_search s = {.ctx = ctx, .count = count};
    logarithm_problem problem;
    scratch memory;
    void *allocation;
    int status = scratch_acquire(ctx, &memory, &allocation, logarithm_bytes(order, factors));
    if (status)
        return status;
    logarithm_search_in(&s, &memory, order, factors);
    for (size_t n = 0, position = 0; n < factors; n++)
        for (uint32_t power = 0; power < order[n].exponent; power++)
            s.primes[position++] = order[n].prime;
    memset(&problem, 0, sizeof problem);
    fe_inv(&problem.inverse, generator);
    memcpy(problem.elements, elements, count * sizeof *elements);

    if (s.length)
        status = find_digits_between(&s, &problem, 0, s.length);
    else
        status = !is_one(generator) ? ERROR_GENERATOR : is_one(elements) ? OK : ERROR_NO_LOGARITHM;
    for (size_t n = 0; n < count && !status; n++) {
        integer logarithm = {0};
        for (size_t position = s.length; position-- > 0;)
            integer_mul_add(&logarithm, s.primes[position], s.digits[position][n]);
        memcpy(logarithms[n], logarithm.bytes, sizeof(fe));
    }
    scratch_release(memory, allocation);
    return status;
}

#endif
