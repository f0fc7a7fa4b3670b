/* The secret side of the constant-time action: which step each batch takes next, as masks.
 *
 * A batch takes exactly as many steps as its bound. Those that the key does not need go forth and back by the
 * batch's least degree, so only the last can be a dummy. The nonnegative rule has no way back, so there any
 * can.
 */
#ifndef VELUFORGE_CSIDH_BATCH_STEP_H
#define VELUFORGE_CSIDH_BATCH_STEP_H

#include "../random/draws.h"
#include "batch_plan.h"

/* One lane's bit of a mask, as a whole word. */
static inline uint64_t lane_spread(uint64_t mask, size_t lane)
{
    return word_mask(mask >> lane & 1);
}

/* With several keys in lanes, a batch is active until the last of them has taken its steps. */
typedef struct {
    const key_batch *batch;
    uint32_t steps_left[FE_LANES];
    uint64_t waiting;    /* the lanes with steps left. So much is public; all below is secret */
    uint64_t *exponents; /* what is left of them, in two's complement, lane after lane */
    uint64_t *chosen;    /* a mask for each degree */
    uint64_t negative, dummy;
    secret_degree degree;
} batch_step;

static inline uint64_t lanes_that_may_be_dummy(const batch_step *step)
{
    uint64_t mask = 0;
    for (size_t lane = 0; lane < FE_LANES; lane++)
        if (KEY_RULE == RULE_NONNEGATIVE || (KEY_RULE != RULE_PARITY && step->steps_left[lane] == 1))
            mask |= LANE_MASK(lane);
    return mask;
}

static inline hidden_degree degree_of(const batch_step *step)
{
    return (hidden_degree){&ACTION_DEGREES[step->batch->first], step->chosen, step->batch->width};
}

/* The first degree with steps left, or else the least. */
static void choose_step(batch_step *step)
{
    size_t width = step->batch->width;
    uint64_t idle = ~UINT64_C(0);
    step->negative = 0;
    for (size_t n = 0; n < width; n++) {
        uint64_t nonzero = 0, negative = 0;
        for (size_t lane = 0; lane < FE_LANES; lane++) {
            nonzero |= ~word_mask(word_is_zero(step->exponents[lane * width + n])) & LANE_MASK(lane);
            negative |= word_sign_mask(step->exponents[lane * width + n]) & LANE_MASK(lane);
        }
        step->chosen[n] = idle & nonzero;
        step->negative |= step->chosen[n] & negative;
        idle &= ~nonzero;
    }
    step->chosen[0] |= idle;
    step->dummy = idle & lanes_that_may_be_dummy(step);
    for (size_t lane = 0; lane < FE_LANES; lane++) {
        step->degree.of_lane[lane] = 0;
        for (size_t n = 0; n < width; n++)
            step->degree.of_lane[lane] |= (uint32_t)lane_spread(step->chosen[n], lane) & candidate(step->batch, n);
    }
}

/* For the lanes that took it. Returns their number. */
static inline unsigned record_step(batch_step *step, uint64_t taken)
{
    size_t width = step->batch->width;
    unsigned count = 0;
    for (size_t lane = 0; lane < FE_LANES; lane++) {
        if (!(taken & LANE_MASK(lane)))
            continue;
        uint64_t sign = lane_spread(step->negative, lane) | 1;
        for (size_t n = 0; n < width; n++)
            step->exponents[lane * width + n] -= lane_spread(step->chosen[n] & ~step->dummy, lane) & sign;
        if (!--step->steps_left[lane])
            step->waiting &= ~LANE_MASK(lane);
        count++;
    }
    return count;
}

/* A mask. A larger degree has a kernel more often; the coin refuses just that excess over the least
 * degree. */
static inline uint64_t toss_coin(const batch_step *step, shake *draws)
{
    uint64_t toss[2], heads = step->chosen[0];
    for (size_t lane = 0; lane < FE_LANES && step->batch->width > 1; lane++) {
        toss[0] = shake_squeeze(draws, 8);
        toss[1] = shake_squeeze(draws, 8);
        for (size_t n = 1; n < step->batch->width; n++)
            heads |= step->chosen[n] & LANE_MASK(lane) &
                     words_less(toss, ACTION_DEGREES[step->batch->first + n].coin, 2);
    }
    return heads;
}

#endif
