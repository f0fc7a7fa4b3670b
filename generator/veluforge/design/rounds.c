/* The mean cost of an action's rounds over sampled runs; see rounds.py.
 *
 * A round's strategy is chosen by the runtime's own figures, as in runtime/isogeny/strategy.h, and charged by the
 * true ones.
 */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    double multiplying, pushing_one, pushing_all, padding;
} leaf_costs;

typedef struct {
    uint64_t key; /* random, and the same for equal costs */
    leaf_costs guide, charge;
} leaf;

typedef struct {
    double sides, guide_point, charge_point, first_draw, further_draw;
} round_costs;

typedef struct {
    uint64_t key;
    double cost;
} known_round;

typedef struct {
    double guide, charge;
    size_t inner_split;
} span;

typedef struct {
    const round_costs *costs;
    size_t count;
    leaf_costs *guide, *charge; /* running totals, from 0 */
    span *spans, *from;
} solver;

static leaf_costs sum(leaf_costs a, leaf_costs b)
{
    return (leaf_costs){a.multiplying + b.multiplying, a.pushing_one + b.pushing_one,
                        a.pushing_all + b.pushing_all, a.padding + b.padding};
}

static inline double split_cost(const leaf_costs *before, size_t i, size_t k, size_t j, double sides)
{
    return (k == i ? 1 : sides) * (before[j + 1].multiplying - before[k + 1].multiplying) +
           (k + 1 == j ? before[k + 1].pushing_one - before[i].pushing_one
                       : before[k + 1].pushing_all - before[i].pushing_all);
}

static inline double guided(const solver *s, size_t i, size_t k, size_t j)
{
    return s->spans[i * s->count + k].guide + s->spans[(k + 1) * s->count + j].guide +
           split_cost(s->guide, i, k, j, s->costs->sides);
}

/* Tries both ends, and between them only around the splits of the two spans that are shorter by one. */
static void solve_span(solver *s, size_t i, size_t j)
{
    size_t n = s->count, inner = i + 1;
    size_t a = s->spans[i * n + j - 1].inner_split, b = s->spans[(i + 1) * n + j].inner_split;
    size_t low = a < b ? a : b, high = a < b ? b : a;
    double best = INFINITY;
    for (size_t k = low > i + 1 ? low - 1 : i + 1; k <= high + 1 && k + 1 < j; k++) {
        double cost = guided(s, i, k, j);
        inner = cost < best ? k : inner;
        best = cost < best ? cost : best;
    }
    size_t split = inner;
    for (size_t end = 0; end < 2; end++) {
        size_t k = end ? j - 1 : i;
        double cost = guided(s, i, k, j);
        split = cost < best ? k : split;
        best = cost < best ? cost : best;
    }
    double charge = s->spans[i * n + split].charge + s->spans[(split + 1) * n + j].charge;
    s->spans[i * n + j] = (span){best, charge + split_cost(s->charge, i, split, j, s->costs->sides), inner};
}

static double solve_round(solver *s)
{
    const round_costs *costs = s->costs;
    const leaf_costs *guide = s->guide, *charge = s->charge;
    size_t n = s->count;
    s->from[n] = (span){0, costs->first_draw - costs->further_draw, 0};
    for (size_t i = n; i-- > 0;) {
        s->spans[i * n + i] = (span){0, 0, i};
        s->from[i].guide = INFINITY;
        for (size_t j = i; j < n; j++) {
            if (j > i)
                solve_span(s, i, j);
            double points = j == i ? 1 : costs->sides;
            double cofactor = costs->guide_point + guide[n].padding - guide[j + 1].multiplying + guide[i].multiplying;
            double cost = points * cofactor + s->spans[i * n + j].guide + s->from[j + 1].guide;
            if (cost >= s->from[i].guide)
                continue;
            cofactor = costs->charge_point + charge[j + 1].padding - charge[i].padding -
                       charge[j + 1].multiplying + charge[i].multiplying;
            s->from[i].guide = cost;
            s->from[i].charge =
                costs->further_draw + points * cofactor + s->spans[i * n + j].charge + s->from[j + 1].charge;
        }
    }
    return s->from[0].charge;
}

/* Leaf 2n is number n in any round but its last, and leaf 2n + 1 in its last. It takes part in durations[n * samples
 * + sample] rounds, which are on the twist's side if that is negative. Returns a negative cost if memory runs out. */
double veluforge_mean_rounds(const round_costs *costs, const leaf *leaves, const int32_t *durations, size_t count,
                             size_t samples, known_round *known, size_t known_count)
{
    int32_t longest = 0;
    for (size_t n = 0; n < count * samples; n++)
        longest = abs(durations[n]) > longest ? abs(durations[n]) : longest;
    solver s = {costs, 0, calloc(count + 1, sizeof(leaf_costs)), calloc(count + 1, sizeof(leaf_costs)),
                malloc((count * count + 1) * sizeof(span)), calloc(count + 1, sizeof(span))};
    uint64_t *changes = calloc((size_t)longest + 1, sizeof *changes);
    double total = s.guide && s.charge && s.spans && s.from && changes ? 0 : -1;
    for (size_t run = 0; run < 2 * samples && total >= 0; run++) {
        int32_t sign = run % 2 ? -1 : 1, rounds = 0;
        for (size_t n = 0; n < count; n++) {
            int32_t last = sign * durations[n * samples + run / 2];
            if (last > 0) {
                changes[last] += leaves[2 * n + 1].key;
                changes[last - 1] += leaves[2 * n].key - leaves[2 * n + 1].key;
                rounds = last > rounds ? last : rounds;
            }
        }
        uint64_t key = 0;
        for (int32_t round = rounds; round > 0; round--) {
            key += changes[round];
            changes[round] = 0;
            known_round *entry = &known[key & (known_count - 1)];
            if (entry->key != key) {
                s.count = 0;
                for (size_t n = 0; n < count; n++) {
                    int32_t last = sign * durations[n * samples + run / 2];
                    if (last < round)
                        continue;
                    const leaf *active = &leaves[2 * n + (last == round)];
                    s.guide[s.count + 1] = sum(s.guide[s.count], active->guide);
                    s.charge[s.count + 1] = sum(s.charge[s.count], active->charge);
                    s.count++;
                }
                *entry = (known_round){key, solve_round(&s)};
            }
            total += entry->cost;
        }
    }
    free(s.guide);
    free(s.charge);
    free(s.spans);
    free(s.from);
    free(changes);
    return total / (double)samples;
}
