/* A link of a differential chain: the same multiple of one point or of two. Constant time. */
#ifndef VELUFORGE_CURVE_LINKS_H
#define VELUFORGE_CURVE_LINKS_H

#include "../lanes/interface.h"
#include "sides.h"

#if defined(FE_FILLS_LANES) && defined(LANES_LINKS)
#include LANES_LINKS
#else

typedef struct {
    multiple of[MOST_SIDES];
} chain_link;

typedef struct {
    point of[MOST_SIDES];
} chain_result;

/* The links for 1 and 2. The second has only its x form yet. */
static inline void links_start(chain_link *once, chain_link *twice, chain_result *taken, const point *points,
                               size_t count, const curve *e)
{
    double_each(twice->of, once->of, points, count, e);
    memcpy(taken->of, points, count * sizeof *points);
}

/* Completes the y form of q, and gives the x form of p + q. r may be the difference. */
static inline void link_add(chain_link *r, const chain_link *p, chain_link *q, const chain_link *difference,
                            size_t count)
{
    point_operation sums[MOST_SIDES];
    for (size_t n = 0; n < count; n++) {
        ypoint_of(&q->of[n].y_form, &q->of[n].x_form);
        sums[n] = (point_operation){&r->of[n].x_form, &p->of[n].y_form, &q->of[n].y_form,
                                    &difference->of[n].x_form};
    }
    if (count == 1)
        yadd(sums->result, sums->p, sums->q, sums->difference);
    else
        run_point_operations(sums, count, NULL);
}

/* Under the mask, b becomes a, and a gets the x form of b. */
static inline void links_exchange(chain_link *a, chain_link *b, uint64_t mask, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        ypoint *kept = &b->of[n].y_form;
        point_swap(&a->of[n].x_form, &b->of[n].x_form, mask);
        fe_select(&kept->y, mask, &a->of[n].y_form.y, &kept->y);
        fe_select(&kept->w, mask, &a->of[n].y_form.w, &kept->w);
    }
}

static inline void link_take(chain_result *taken, uint64_t mask, const chain_link *link, size_t count)
{
    for (size_t n = 0; n < count; n++)
        point_select(&taken->of[n], mask, &link->of[n].x_form, &taken->of[n]);
}

static inline void links_finish(point *results, const chain_result *taken, size_t count)
{
    memcpy(results, taken->of, count * sizeof *results);
}

#endif
#endif
