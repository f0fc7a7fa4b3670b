/* Takes whether the links are equal, and then each one's two costs. Prints what the strategy's tree costs. */
#include <stdio.h>

#include "runtime/isogeny/chain_strategy.h"

static uint64_t cost_of(const chain_strategy *s, char **costs, size_t start, size_t length)
{
    if (length == 1)
        return 0;
    size_t part = first_part_of(s, start, length);
    uint64_t cost = cost_of(s, costs, start, part) + cost_of(s, costs, start + part, length - part);
    for (size_t link = start; link < start + length; link++)
        cost += (uint64_t)atoi(costs[2 * link + (link < start + part)]);
    return cost;
}

int main(int count, char **arguments)
{
    static _Alignas(SCRATCH_ALIGNMENT) unsigned char buffer[1 << 20];
    scratch memory = {buffer, 0, sizeof buffer};
    char **costs = arguments + 2;
    chain_strategy s = chain_strategy_in(&memory, (size_t)count / 2 - 1, atoi(arguments[1]));
    for (size_t link = 0; link < s.length; link++)
        set_link_costs(&s, link, (link_costs){(uint64_t)atoi(costs[2 * link]), (uint64_t)atoi(costs[2 * link + 1])});
    chain_strategy_solve(&s);
    printf("%llu\n", (unsigned long long)cost_of(&s, costs, 0, s.length));
}
