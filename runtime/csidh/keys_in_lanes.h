/* What the unit that is bound to lanes offers the one that is bound to F_p. */
#ifndef VELUFORGE_CSIDH_KEYS_IN_LANES_H
#define VELUFORGE_CSIDH_KEYS_IN_LANES_H

#include "../base/context.h"

typedef PREFIXED(curve) single_curve;

#define eight_actions_bytes PREFIXED(eight_actions_bytes)
#define eight_actions PREFIXED(eight_actions)
#define eight_point_order_tests PREFIXED(eight_point_order_tests)
#define eight_rehearsals PREFIXED(eight_rehearsals)

/* Both read a curve for every lane. The action gives each lane's coefficient A. */
uint64_t eight_actions_bytes(void);
int eight_actions(const context *ctx, fp *results, const single_curve *curves, const int32_t *exponents,
                  uint64_t in_use, scratch memory);
int eight_point_order_tests(const context *ctx, const single_curve *curves, uint64_t *passing);

int eight_rehearsals(uint32_t first, uint32_t width, const steps *plan, uint32_t count);

#endif
