/* Optimal strategies: how to get the kernels of `count` consecutive isogenies from one point at least cost.
 *
 * To do isogenies i to j, save the point, multiply a copy by the degrees after the split, do those up to the split
 * while pushing the saved point, and go on from that.
 */
#ifndef VELUFORGE_PROTOCOL_STRATEGY_H
#define VELUFORGE_PROTOCOL_STRATEGY_H

#include "../base/scratch.h"

typedef struct {
    size_t capacity, count;
    uint64_t *multiplying, *pushing; /* running totals over the isogenies, from 0 */
    uint64_t *cost;
    uint32_t *split;
} strategy;

static inline strategy strategy_in(scratch *memory, size_t capacity)
{
    strategy s = {.capacity = capacity};
    s.multiplying = TAKE(memory, uint64_t, capacity + 1);
    s.pushing = TAKE(memory, uint64_t, capacity + 1);
    s.cost = TAKE(memory, uint64_t, (uint64_t)capacity * capacity);
    s.split = TAKE(memory, uint32_t, (uint64_t)capacity * capacity);
    return s;
}

static inline void strategy_clear(strategy *s)
{
    s->count = 0;
    s->multiplying[0] = s->pushing[0] = 0;
}

static inline void strategy_append(strategy *s, uint64_t multiplying, uint64_t pushing)
{
    REQUIRE(s->count < s->capacity);
    s->multiplying[s->count + 1] = s->multiplying[s->count] + multiplying;
    s->pushing[s->count + 1] = s->pushing[s->count] + pushing;
    s->count++;
}

static void strategy_solve(strategy *s)
{
    size_t n = s->count;
    for (size_t i = n; i-- > 0;) {
        s->cost[i * n + i] = 0;
        for (size_t j = i + 1; j < n; j++) {
            uint64_t best = UINT64_MAX;
            for (size_t k = i; k < j; k++) {
                uint64_t cost = s->cost[i * n + k] + s->cost[j * n + k + 1] + s->multiplying[j + 1] -
                                s->multiplying[k + 1] + s->pushing[k + 1] - s->pushing[i];
                if (cost < best) {
                    best = cost;
                    s->split[i * n + j] = (uint32_t)k;
                }
            }
            /* Stored both ways, so that the inner loop reads two rows. */
            s->cost[i * n + j] = s->cost[j * n + i] = best;
        }
    }
}

static inline size_t strategy_split(const strategy *s, size_t first, size_t last)
{
    return s->split[first * s->count + last];
}

#endif
