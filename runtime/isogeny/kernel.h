/* The state of one isogeny of odd prime degree, by the square-root Velu of Bernstein, De Feo, Leroux and Smith.
 *
 * Up to sign, the kernel is the multiples I + J, I - J and K of its generator, where J = {1, 3, ..., 2#J - 1},
 * I = {2#J, 6#J, 10#J, ...} and K = {2, 4, 6, ...}. Plain Velu has no I or J, and K = {1, 2, 3, ...}.
 *
 * All is done on the y-line of the Edwards model (a, d) = (A + 2C, A - 2C), where x -> 1/x is y -> -y. So the two
 * resultants that an image needs are the even part of one polynomial plus and minus its odd part, both of degree #J
 * in t = y^2, and the palindromes of the codomain are polynomials in t of half their length.
 */
#ifndef VELUFORGE_ISOGENY_KERNEL_H
#define VELUFORGE_ISOGENY_KERNEL_H

#include "../base/tasks.h"
#include "../curve/ladder.h"
#include "../poly/remainder_tree.h"

/* A longer K is cut into stretches, so that a call can be cancelled between them. */
#define LONGEST_STRETCH 8192
/* This many of the codomain and the images share their phases, and so the threads and lanes. */
#define JOBS_AT_ONCE 8
/* The factors from K that each job has in hand at a time. */
#define STRETCH_BLOCK 16

/* What the biquadratic needs of a multiple (Y : W) in J, with T = Y^2 and U = W^2. */
typedef struct {
    fe alpha, beta;  /* a*U - d*T and T - U */
    fe top, bottom;  /* d*beta - alpha and a*beta - alpha */
    fe cross;        /* 2*Y*W */
} baby_step;

/* An instance with an element of another key in each lane has a degree for each. */
typedef struct {
    uint32_t of_lane[FE_LANES];
} secret_degree;

/* Both give a mask. */
static inline uint64_t degree_exceeds(const secret_degree *degree, uint64_t bound)
{
    uint64_t mask = 0;
    for (size_t lane = 0; lane < FE_LANES; lane++)
        mask |= word_mask(word_less(bound, degree->of_lane[lane])) & LANE_MASK(lane);
    return mask;
}

static inline uint64_t degree_has_bit(const secret_degree *degree, int bit)
{
    uint64_t mask = 0;
    for (size_t lane = 0; lane < FE_LANES; lane++)
        mask |= word_mask(degree->of_lane[lane] >> bit & 1) & LANE_MASK(lane);
    return mask;
}

/* The degree lies between two public bounds. If they differ it is secret, and time does not depend on it. */
typedef struct {
    uint32_t least, greatest;
    steps plan;
    size_t rest_count, rest_certain, rest_stretches; /* #K for the greatest and the least degree */
    poly_tools tools;
    team workers;

    secret_degree degree;
    curve domain;
    fe d;
    point generator;
    ypoint *babies, *giants, *rest; /* J, I and K */
    baby_step *baby_steps;

    int prepared;          /* are the table or the trees there yet? */
    fe *table;             /* for each of I, a row of monomials in its t */
    remainder_tree *trees; /* one for each part of I */

    /* Of the jobs in hand. Each has two rows of evaluations, and of partial products. */
    fe *polynomials, *evaluations, *partials;
} kernel;

static inline size_t part_start(const kernel *k, size_t part)
{
    return share_start(k->plan.i, k->plan.parts, part);
}

static inline size_t slice_start(const kernel *k, size_t slice)
{
    return share_start(k->plan.j, k->plan.slices, slice);
}

static inline size_t stretch_start(const kernel *k, size_t stretch)
{
    return share_start(k->rest_count, k->rest_stretches, stretch);
}

/* Where it is not evaluated, I is cut into as many stretches as J has slices. */
static inline size_t giant_stretch_start(const kernel *k, size_t stretch)
{
    return share_start(k->plan.i, k->plan.slices, stretch);
}

static inline size_t partial_count(const kernel *k)
{
    return k->plan.slices + k->rest_stretches;
}

static inline uint64_t worker_bytes(const kernel *k)
{
    uint64_t bytes = scratch_rounded(sizeof(fe) * 2 * JOBS_AT_ONCE * (smaller(STRETCH_BLOCK, k->rest_count) + 2)) +
                     scratch_rounded(sizeof(ypoint) * JOBS_AT_ONCE);
    if (!k->plan.j)
        return bytes;
    size_t length = k->plan.j + 1, points = (k->plan.i + k->plan.parts - 1) / k->plan.parts;
    uint64_t product = poly_mul_in_place_bytes(&k->tools, 2 * length);
    uint64_t evaluation = scratch_rounded(sizeof(fe) * (2 * (uint64_t)larger(length, points) + 32));
    if (k->plan.method == METHOD_TREE)
        evaluation += remainder_tree_bytes(points, length, &k->tools);
    return more_bytes(bytes, more_bytes(product, evaluation));
}

/* Gives the kernel its memory. The steps are complete, and fit the least degree. */
static void kernel_in(kernel *k, scratch *memory, const context *ctx, const steps *plan, uint32_t least,
                      uint32_t greatest)
{
    size_t i = plan->i, j = plan->j;
    k->least = least;
    k->greatest = greatest;
    k->plan = *plan;
    k->plan.parts = (uint32_t)smaller(plan->parts, i);
    k->plan.slices = (uint32_t)smaller(plan->slices, smaller(i, j));
    k->rest_count = greatest / 2 - 2 * i * j;
    k->rest_certain = least / 2 - 2 * i * j;
    k->rest_stretches = smaller(k->rest_count, larger(j ? 1 : plan->slices, k->rest_count / LONGEST_STRETCH));

    size_t longest = larger(j + 1, plan->method == METHOD_TREE ? i : 0);
    k->tools = (poly_tools){plan->karatsuba_from, plan->transform_from, 0, NULL};
    if (j && uses_transform(&k->tools, longest))
        roots_in(memory, &k->tools, power_of_two_from(2 * longest));
    else
        k->tools.transform_from = 0;
    k->workers = team_in(memory, ctx, plan->threads, worker_bytes(k));

    k->babies = TAKE(memory, ypoint, j);
    k->giants = TAKE(memory, ypoint, i);
    k->rest = TAKE(memory, ypoint, k->rest_count);
    k->baby_steps = TAKE(memory, baby_step, j);
    if (plan->method == METHOD_TREE) {
        k->trees = TAKE(memory, remainder_tree, k->plan.parts);
        for (size_t part = 0; part < k->plan.parts; part++) {
            size_t points = part_start(k, part + 1) - part_start(k, part);
            remainder_tree tree = remainder_tree_in(memory, points, j + 1, &k->tools);
            if (k->trees)
                k->trees[part] = tree;
        }
    } else {
        k->table = TAKE(memory, fe, (uint64_t)i * (j + 1));
    }
    k->polynomials = TAKE(memory, fe, (uint64_t)JOBS_AT_ONCE * 3 * j);
    k->evaluations = TAKE(memory, fe, (uint64_t)JOBS_AT_ONCE * 2 * i);
    k->partials = TAKE(memory, fe, JOBS_AT_ONCE * 2 * partial_count(k));
}

static inline uint64_t kernel_bytes(const steps *plan, uint32_t least, uint32_t greatest)
{
    kernel k;
    scratch memory = MEASURING;
    kernel_in(&k, &memory, NULL, plan, least, greatest);
    return memory.used;
}

#endif
