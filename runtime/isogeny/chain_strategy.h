/* The optimal strategy of a chain with one kernel point, quickly enough to be solved in every call.
 *
 * To do links i to j, save the point, multiply a copy by the degrees after the split, do the links up to the split while
 * pushing the saved point, and go on from that. A range's split lies between those of its two longest subranges, as in
 * Knuth's optimal search trees, so n links take n^2 steps. Equal links take n: only a range's length matters then.
 */
#ifndef VELUFORGE_ISOGENY_CHAIN_STRATEGY_H
#define VELUFORGE_ISOGENY_CHAIN_STRATEGY_H

#include "../base/scratch.h"

/* Of multiplying a point by a link's degree, and of taking one past the link. */
typedef struct {
    uint64_t multiplying, pushing;
} link_costs;

typedef struct {
    size_t length, starts; /* of equal links, only ranges that start at 0 are kept */
    link_costs *before;    /* running totals over the links, from 0 */
    uint64_t *cost;
    uint32_t *first_part; /* how many of a range's links come before its split */
} chain_strategy;

static inline chain_strategy chain_strategy_in(scratch *memory, size_t length, int links_are_equal)
{
    chain_strategy s = {.length = length, .starts = links_are_equal ? 1 : length};
    s.before = TAKE(memory, link_costs, length + 1);
    s.cost = TAKE(memory, uint64_t, (uint64_t)s.starts * length);
    s.first_part = TAKE(memory, uint32_t, (uint64_t)s.starts * length);
    return s;
}

static inline void set_link_costs(chain_strategy *s, size_t link, link_costs costs)
{
    s->before[0] = (link_costs){0, 0};
    s->before[link + 1].multiplying = s->before[link].multiplying + costs.multiplying;
    s->before[link + 1].pushing = s->before[link].pushing + costs.pushing;
}

static inline size_t range_index(const chain_strategy *s, size_t start, size_t length)
{
    return s->starts == 1 ? length - 1 : (length - 1) * s->starts + start;
}

static inline size_t first_part_of(const chain_strategy *s, size_t start, size_t length)
{
    return s->first_part[range_index(s, start, length)];
}

static inline void solve_range(chain_strategy *s, size_t start, size_t length)
{
    size_t index = range_index(s, start, length);
    s->cost[index] = length > 1 ? UINT64_MAX : 0;
    s->first_part[index] = 1;
    if (length == 1)
        return;
    size_t most = smaller(first_part_of(s, start + 1, length - 1) + 1, length - 1);
    for (size_t part = first_part_of(s, start, length - 1); part <= most; part++) {
        const link_costs *first = &s->before[start], *split = first + part, *end = first + length;
        uint64_t cost = s->cost[range_index(s, start, part)] + s->cost[range_index(s, start + part, length - part)] +
                        (end->multiplying - split->multiplying) + (split->pushing - first->pushing);
        if (cost < s->cost[index]) {
            s->cost[index] = cost;
            s->first_part[index] = (uint32_t)part;
        }
    }
}

/* Once every link has its costs, in order. */
static inline void chain_strategy_solve(chain_strategy *s)
{
    for (size_t length = 1; length <= s->length; length++)
        for (size_t start = 0; start < s->starts && start + length <= s->length; start++)
            solve_range(s, start, length);
}

#endif
