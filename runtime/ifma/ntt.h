/* Number-theoretic transforms modulo eight primes just below 2^50, one in each lane. Values are kept below
 * 4q. */
#ifndef VELUFORGE_IFMA_NTT_H
#define VELUFORGE_IFMA_NTT_H

#include "digits.h"
#include "ifma_transform.h"

/* So many vectors, with their roots, stay in the first cache. */
#define CACHED_LENGTH 256

typedef struct {
    vector q, twice, inverse, negated; /* the last is D - q */
} moduli;

/* A root of unity, and the floor of that times D/q (Shoup). */
typedef struct {
    vector value, quotient;
} rotation;

VECTOR_INLINE moduli moduli_of(const lane_group *group)
{
    vector q = vector_load(group->q), negated = vector_sub(vector_all(DIGIT_MASK + 1), q);
    return (moduli){q, vector_add(q, q), vector_load(group->inverse), negated};
}

/* x mod bound, for x < 2*bound */
VECTOR_INLINE vector residues_trim(vector x, vector bound)
{
    return vector_min(x, vector_sub(x, bound));
}

/* high - (what cancels the low 52 bits of `low`)/D. `high` must bring a q to keep this positive. */
VECTOR_INLINE vector residues_cancel(vector high, vector low, const moduli *m)
{
    vector factor = vector_mul_low(vector_zero(), low, m->inverse);
    return vector_sub(high, vector_mul_high(vector_zero(), factor, m->q));
}

/* (high*D + low)/D mod q, at most high + low/D + q. */
VECTOR_INLINE vector residues_reduce(vector high, vector low, const moduli *m)
{
    return residues_cancel(vector_add(vector_add(high, m->q), vector_right(low, DIGIT_BITS)), low, m);
}

/* a*b/D mod q, below 2q if a*b < D*q. */
VECTOR_INLINE vector residues_mul(vector a, vector b, const moduli *m)
{
    return residues_cancel(vector_mul_high(m->q, a, b), vector_mul_low(vector_zero(), a, b), m);
}

/* x times the root mod q, below 2q, for x < D. */
VECTOR_INLINE vector residues_rotate(vector x, rotation root, const moduli *m)
{
    vector quotient = vector_mul_high(vector_zero(), x, root.quotient);
    return vector_digit(vector_mul_low(vector_mul_low(vector_zero(), x, root.value), quotient, m->negated));
}

VECTOR_INLINE rotation root_at(const uint64_t *roots, size_t k)
{
    return (rotation){digit_at(roots, 2 * k), digit_at(roots, 2 * k + 1)};
}

/* `count` rotations, in bit-reversed order, so that shorter transforms use a prefix. */
OUT_OF_LINE void lane_fill_roots(uint64_t *roots, size_t count, const lane_group *group)
{
    const moduli m = moduli_of(group);
    vector of_order[LANE_MAX_LENGTH_BITS + 1];
    of_order[LANE_MAX_LENGTH_BITS] = vector_load(group->root);
    for (size_t bits = LANE_MAX_LENGTH_BITS; bits > 0; bits--)
        of_order[bits - 1] = residues_mul(of_order[bits], of_order[bits], &m);
    digit_put(roots, 1, vector_load(group->one));
    for (size_t filled = 1, bits = 2; filled < count; filled *= 2, bits++) {
        for (size_t k = 0; k < filled; k++) {
            vector root = residues_mul(digit_at(roots, 2 * k + 1), of_order[bits], &m);
            digit_put(roots, 2 * (filled + k) + 1, residues_trim(root, m.q));
        }
    }
    for (size_t k = 0; k < count; k++) {
        vector scaled = digit_at(roots, 2 * k + 1);
        digit_put(roots, 2 * k, residues_trim(residues_cancel(m.q, scaled, &m), m.q));
        digit_put(roots, 2 * k + 1,
                  vector_mul_low(vector_zero(), scaled, vector_sub(vector_zero(), m.inverse)));
    }
}

/* Forward it takes and leaves values below 4q; backward, below 2q. */
VECTOR_INLINE void butterfly(vector *a, vector *b, rotation root, const moduli *m, int forward)
{
    if (forward) {
        vector u = residues_trim(*a, m->twice), v = residues_rotate(*b, root, m);
        *a = vector_add(u, v);
        *b = vector_sub(vector_add(u, m->twice), v);
    } else {
        vector difference = vector_sub(vector_add(*a, m->twice), *b);
        *a = residues_trim(vector_add(*a, *b), m->twice);
        *b = residues_rotate(difference, root, m);
    }
}

/* One level on block k, which is the `size` vectors from k*size on. */
VECTOR_INLINE void one_level(uint64_t *x, size_t size, size_t k, const uint64_t *roots, const moduli *m,
                             int forward)
{
    const rotation root = root_at(roots, k);
    for (size_t i = k * size; i < k * size + size / 2; i++) {
        vector a = digit_at(x, i), b = digit_at(x, i + size / 2);
        butterfly(&a, &b, root, m, forward);
        digit_put(x, i, forward ? residues_trim(a, m->twice) : a);
        digit_put(x, i + size / 2, forward ? residues_trim(b, m->twice) : b);
    }
}

/* Two levels on `count` blocks from block `first` on. The last levels of a forward transform leave values
 * below 2q. */
VECTOR_INLINE void two_levels(uint64_t *x, size_t size, size_t first, size_t count, const uint64_t *roots,
                              const moduli *m, int forward)
{
    for (size_t k = first; k < first + count; k++) {
        const rotation whole = root_at(roots, k);
        const rotation left = root_at(roots, 2 * k), right = root_at(roots, 2 * k + 1);
        for (size_t i = k * size; i < k * size + size / 4; i++) {
            vector v[4];
            UNROLLED
            for (size_t j = 0; j < 4; j++)
                v[j] = digit_at(x, i + j * (size / 4));
            UNROLLED
            for (int level = 0; level < 2; level++) {
                int outer = level != forward;
                butterfly(&v[0], &v[outer ? 2 : 1], outer ? whole : left, m, forward);
                butterfly(&v[outer ? 1 : 2], &v[3], outer ? whole : right, m, forward);
            }
            UNROLLED
            for (size_t j = 0; j < 4; j++)
                digit_put(x, i + j * (size / 4), forward && size == 4 ? residues_trim(v[j], m->twice) : v[j]);
        }
    }
}

static inline int is_power_of_four(size_t power_of_two)
{
    return __builtin_ctzll(power_of_two) % 2 == 0;
}

/* Every level of block k, depth first until it fits the cache. */
OUT_OF_LINE void block_forward(uint64_t *x, size_t size, size_t k, const uint64_t *roots,
                               const lane_group *group)
{
    const moduli m = moduli_of(group);
    if (!is_power_of_four(size)) {
        one_level(x, size, k, roots, &m, 1);
        for (size_t half = 0; half < 2; half++)
            block_forward(x, size / 2, 2 * k + half, roots, group);
    } else if (size > CACHED_LENGTH) {
        two_levels(x, size, k, 1, roots, &m, 1);
        for (size_t quarter = 0; quarter < 4; quarter++)
            block_forward(x, size / 4, 4 * k + quarter, roots, group);
    } else if (size > 1) {
        size_t count = 1;
        for (; size > 4; size /= 4, count *= 4)
            two_levels(x, size, k * count, count, roots, &m, 1);
        two_levels(x, 4, k * count, count, roots, &m, 1);
    }
}

/* The transpose, on values below 2q. On a whole row it leaves `size` times coefficient k at index -k mod
 * `size`. */
OUT_OF_LINE void block_backward(uint64_t *x, size_t size, size_t k, const uint64_t *roots,
                                const lane_group *group)
{
    const moduli m = moduli_of(group);
    if (!is_power_of_four(size)) {
        for (size_t half = 0; half < 2; half++)
            block_backward(x, size / 2, 2 * k + half, roots, group);
        one_level(x, size, k, roots, &m, 0);
    } else if (size > CACHED_LENGTH) {
        for (size_t quarter = 0; quarter < 4; quarter++)
            block_backward(x, size / 4, 4 * k + quarter, roots, group);
        two_levels(x, size, k, 1, roots, &m, 0);
    } else if (size > 1) {
        two_levels(x, 4, k * (size / 4), size / 4, roots, &m, 0);
        for (size_t part = 16, count = size / 16; count; part *= 4, count /= 4)
            two_levels(x, part, k * count, count, roots, &m, 0);
    }
}

/* The first `used` values are below 2q and the rest count as 0. Leaves all below 2q, in bit-reversed
 * order. */
static inline void row_forward(uint64_t *x, size_t used, size_t length, const uint64_t *roots,
                               const lane_group *group)
{
    size_t size = length;
    while (size > 1 && size / 2 >= used)
        size /= 2;
    for (size_t i = used; i < size; i++)
        digit_put(x, i, vector_zero());
    for (size_t k = length / size; k-- > 0;) {
        for (size_t i = 0; k && i < size; i++)
            digit_put(x, k * size + i, digit_at(x, i));
        block_forward(x, size, k, roots, group);
    }
}

#endif
