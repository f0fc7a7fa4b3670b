/* One point, or one on the curve and one on its twist, as every kind of link starts from them. */
#ifndef VELUFORGE_CURVE_SIDES_H
#define VELUFORGE_CURVE_SIDES_H

#include "xonly.h"

#define MOST_SIDES 2

/* Completes the y forms of p, and gives the x forms of their doubles. */
static inline void double_each(multiple *r, multiple *p, const point *points, size_t count, const curve *e)
{
    point_operation doubles[MOST_SIDES] = {{0}};
    for (size_t n = 0; n < count; n++) {
        multiple_of(&p[n], &points[n]);
        doubles[n] = (point_operation){&r[n].x_form, &p[n].y_form, NULL, NULL};
    }
    run_point_operations(doubles, count, e);
}

#endif
