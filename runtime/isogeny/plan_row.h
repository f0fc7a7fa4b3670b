/* A row of ISOGENY_PLANS. */
#ifndef VELUFORGE_ISOGENY_PLAN_ROW_H
#define VELUFORGE_ISOGENY_PLAN_ROW_H

#include "library.h"

typedef struct {
    uint32_t degree;
    uint32_t push_cost; /* of one image, in the field products of a scalar multiplication */
    steps steps;
} isogeny_plan;

#endif
