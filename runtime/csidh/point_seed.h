/* The point seed of a dCTIDH public key: a u whose two Elligator points have orders that every degree divides.
 * Variable time; the curve is public.
 */
#ifndef VELUFORGE_CSIDH_POINT_SEED_H
#define VELUFORGE_CSIDH_POINT_SEED_H

#include "../curve/elligator.h"
#include "../pairing/tate_trace.h"
#include "hidden_chain.h"

/* The prime is above 2^32, so no seed in this range is 0, 1 or -1. */
#define LEAST_POINT_SEED 2
#define POINT_SEED_END (UINT64_C(1) << 31)
/* A try succeeds with the square of the product of 1 - 1/degree, which is above 1/400. */
#define MOST_POINT_SEED_TRIES 65536
#define SIEVING_DEGREES 12

/* The first is on the curve and the second on its twist. These three functions are constant time. */
static inline void seeded_points(point sides[2], const curve *e, uint64_t point_seed)
{
    fe u;
    fp_from_word(&u, point_seed);
    elligator(&sides[0], &sides[1], e, &u);
}

/* Multiplies by all of p + 1 but one copy of each degree. */
static void clear_cofactor(point *points, size_t count, const curve *e)
{
    multiply_by_fixed_cofactor(points, count, e);
    for (size_t n = 0; n < TORSION_PRIME_COUNT; n++)
        if (TORSION_PRIMES[n].position == NOT_A_DEGREE)
            multiply_by_prime(points, count, n, e);
}

static inline void multiply_by_degrees(point *points, size_t count, size_t start, size_t end, const curve *e)
{
    for (size_t n = start; n < end; n++)
        multiply_by_prime(points, count, ACTION_DEGREES[n].torsion, e);
}

/* Is the order of the element with this trace the product of the degrees from `start` up to `end`? It divides that. */
static int has_every_degree(fp trace, size_t start, size_t end)
{
    while (!is_trace_of_one(&trace)) {
        if (end - start == 1)
            return 1;
        size_t middle = (start + end) / 2;
        fp lower = trace;
        for (size_t n = middle; n < end; n++)
            raise_trace(&lower, torsion_of(&ACTION_DEGREES[n]));
        if (!has_every_degree(lower, start, middle))
            break;
        for (; start < middle; start++)
            raise_trace(&trace, torsion_of(&ACTION_DEGREES[start]));
    }
    return 0;
}

/* For a non-singular curve. On a supersingular one, the pairing of the two points has a degree in its order just if
 * both points have. On any, the first point then has, so success proves it supersingular if DEGREES_EXCEED_HASSE. */
static int check_point_seed(const context *ctx, const fp *a, uint64_t point_seed)
{
    fp u, trace;
    if (point_seed < LEAST_POINT_SEED || point_seed >= POINT_SEED_END)
        return ERROR_POINT_SEED;
    fp_from_word(&u, point_seed);
    int status = pairing_trace(ctx, &trace, a, &u);
    if (status)
        return status;
    raise_trace_to_cofactor(&trace);
    return has_every_degree(trace, 0, DEGREE_COUNT) ? OK : ERROR_POINT_SEED;
}

/* Most seeds do, and one multiplication of a point by p + 1 takes less than half the time of a pairing. */
static int lacks_small_degree(const curve *e, uint64_t point_seed)
{
    size_t count = smaller(SIEVING_DEGREES, DEGREE_COUNT);
    point sides[2];
    seeded_points(sides, e, point_seed);
    for (point *side = sides; side < sides + 2; side++) {
        clear_cofactor(side, 1, e);
        multiply_by_degrees(side, 1, count, DEGREE_COUNT, e);
        for (size_t n = 0; n < count; n++) {
            point leaf = *side;
            multiply_by_degrees(&leaf, 1, n + 1, count, e);
            if (fe_is_zero(&leaf.z))
                return 1;
            multiply_by_degrees(side, 1, n, n + 1, e);
        }
    }
    return 0;
}

/* The least one, for a non-singular curve. */
static int find_point_seed(const context *ctx, uint64_t *point_seed, const curve *e)
{
    fp a;
    int status = ERROR_POINT_SEED;
    curve_to_a(&a, e);
    for (uint64_t tried = 0; tried < MOST_POINT_SEED_TRIES && status == ERROR_POINT_SEED; tried++) {
        *point_seed = LEAST_POINT_SEED + tried;
        if (report_progress(ctx, tried, MOST_POINT_SEED_TRIES))
            return ERROR_CANCELLED;
        if (!lacks_small_degree(e, *point_seed))
            status = check_point_seed(ctx, &a, *point_seed);
    }
    return status;
}

#endif
