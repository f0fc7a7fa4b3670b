/* The product-tree and random-point supersingularity tests. By Hasse's bound, a curve over F_p has p + 1
 * points if it and its twist have points whose orders divide p + 1 and have a common multiple above
 * 4*sqrt(p). The tree shares the multiplications that the other does afresh for each prime. Never wrong;
 * variable time. */
#ifndef VELUFORGE_SUPERSINGULAR_PRODUCT_TREE_H
#define VELUFORGE_SUPERSINGULAR_PRODUCT_TREE_H

#include "../curve/differential_chain.h"
#include "../random/draws.h"

#define UNDECIDED 1
#define MOST_ORDER_DRAWS 8

/* What is known of a torsion prime: a point of that order was found for an earlier draw, for this one, or
 * not. */
enum { UNSEEN, SEEN_NOW, SEEN_BEFORE };

typedef struct {
    const context *ctx;
    curve e;
    uint8_t seen[sizeof TORSION_PRIMES / sizeof *TORSION_PRIMES];
    int64_t missing;      /* of the bound's logarithm, in the unit of torsion_prime.logarithm */
    int point_is_torsion; /* has the drawn point been seen to vanish under p + 1? */
} order_search;

static inline void multiply_by_candidates(point *p, const order_search *search, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        if (search->seen[i] != SEEN_BEFORE)
            xmul_chain(p, &TORSION_PRIMES[i], &search->e);
}

/* P is the drawn point times all of p + 1 but the candidates from `start` up to `end`. It is used up. */
static int find_orders(order_search *search, point *p, size_t start, size_t end)
{
    if (fe_is_zero(&p->z)) {
        search->point_is_torsion = 1;
        return UNDECIDED;
    }
    if (end - start > 1) {
        size_t middle = (start + end) / 2;
        point upper = *p;
        multiply_by_candidates(&upper, search, start, middle);
        int status = find_orders(search, &upper, middle, end);
        if (status != UNDECIDED)
            return status;
        multiply_by_candidates(p, search, middle, end);
        return find_orders(search, p, start, middle);
    }
    /* Once p + 1 kills the drawn point, every leaf that is not infinity has its prime's order. */
    if (!search->point_is_torsion || search->seen[start] == SEEN_BEFORE) {
        multiply_by_candidates(p, search, start, end);
        if (!fe_is_zero(&p->z))
            return ERROR_ORDINARY;
        search->point_is_torsion = 1;
    }
    search->seen[start] = SEEN_NOW;
    search->missing -= TORSION_PRIMES[start].logarithm;
    if (search->missing < 0)
        return OK;
    return report_progress(search->ctx, (uint64_t)(HASSE_LOGARITHM - search->missing), HASSE_LOGARITHM)
               ? ERROR_CANCELLED
               : UNDECIDED;
}

/* Where the fewest of the largest candidates start that can close the gap with a spare one. */
static inline size_t first_useful_prime(const order_search *search)
{
    size_t start = TORSION_PRIME_COUNT;
    for (int64_t missing = search->missing; start > 0 && missing >= 0;)
        if (search->seen[--start] == UNSEEN)
            missing -= TORSION_PRIMES[start].logarithm;
    return start ? start - 1 : 0;
}

/* P is the drawn point times the fixed cofactor, and is used up. */
static int search_by_tree(order_search *search, point *p)
{
    size_t start = first_useful_prime(search);
    for (size_t i = 0; i < TORSION_PRIME_COUNT; i++)
        if (i < start || search->seen[i] == SEEN_BEFORE)
            xmul_chain(p, &TORSION_PRIMES[i], &search->e);
    return find_orders(search, p, start, TORSION_PRIME_COUNT);
}

static int search_prime_by_prime(order_search *search, const point *p)
{
    int status = UNDECIDED;
    for (size_t prime = TORSION_PRIME_COUNT; prime-- > 0 && status == UNDECIDED;) {
        if (search->seen[prime] == SEEN_BEFORE)
            continue;
        point leaf = *p;
        for (size_t i = 0; i < TORSION_PRIME_COUNT; i++)
            if (i != prime)
                xmul_chain(&leaf, &TORSION_PRIMES[i], &search->e);
        status = find_orders(search, &leaf, prime, prime + 1);
    }
    return status;
}

/* For a non-singular curve. UNDECIDED if the draws, or the smooth part of p + 1, do not suffice. */
static int order_test(const context *ctx, const curve *e, int by_tree)
{
    if (!TORSION_EXCEEDS_HASSE)
        return UNDECIDED;
    order_search search = {.ctx = ctx, .e = *e, .missing = HASSE_LOGARITHM};
    shake draws;
    int status = draws_start(&draws, ctx, e, sizeof *e, 1);
    if (status)
        return status;
    status = UNDECIDED;
    for (unsigned draw = 0; draw < MOST_ORDER_DRAWS && status == UNDECIDED; draw++) {
        point p;
        draw_element(&p.x, &draws);
        fe_set_one(&p.z);
        clear_fixed_cofactor(&p, e);
        for (size_t i = 0; i < TORSION_PRIME_COUNT; i++)
            search.seen[i] = search.seen[i] == UNSEEN ? UNSEEN : SEEN_BEFORE;
        search.point_is_torsion = 0;
        status = by_tree ? search_by_tree(&search, &p) : search_prime_by_prime(&search, &p);
    }
    return status;
}

#endif
