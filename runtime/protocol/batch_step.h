/* The secret side of the constant-time action: which step each batch takes next, as masks.
 *
 * A batch takes exactly as many steps as its bound. Those that the key does not need go forth and back by the
 * batch's least degree, so only the last can be a dummy. The nonnegative rule has no way back, so there any can.
 */
#ifndef VELUFORGE_PROTOCOL_BATCH_STEP_H
#define VELUFORGE_PROTOCOL_BATCH_STEP_H

#include "draws.h"
#include "hidden_chain.h"

typedef struct {
    const key_batch *batch;
    uint32_t steps_left; /* public; all below is secret */
    uint64_t *exponents; /* what is left of them, in two's complement */
    uint64_t *chosen;    /* a mask for each degree */
    uint64_t negative, dummy;
    uint32_t degree;
} batch_step;

static inline int may_be_dummy(const batch_step *step)
{
    return KEY_RULE == RULE_NONNEGATIVE || (KEY_RULE != RULE_PARITY && step->steps_left == 1);
}

static inline hidden_degree degree_of(const batch_step *step)
{
    return (hidden_degree){&ACTION_DEGREES[step->batch->first], step->chosen, step->batch->width};
}

static inline uint32_t candidate(const key_batch *batch, size_t n)
{
    return torsion_of(&ACTION_DEGREES[batch->first + n])->prime;
}

/* The first degree with steps left, or else the least. */
static void choose_step(batch_step *step)
{
    uint64_t idle = ~UINT64_C(0);
    step->negative = 0;
    for (size_t n = 0; n < step->batch->width; n++) {
        step->chosen[n] = idle & ~word_mask(word_is_zero(step->exponents[n]));
        step->negative |= step->chosen[n] & word_sign_mask(step->exponents[n]);
        idle &= ~step->chosen[n];
    }
    step->chosen[0] |= idle;
    step->dummy = may_be_dummy(step) ? idle : 0;
    step->degree = 0;
    for (size_t n = 0; n < step->batch->width; n++)
        step->degree |= (uint32_t)word_barrier(step->chosen[n]) & candidate(step->batch, n);
}

static inline void record_step(batch_step *step)
{
    for (size_t n = 0; n < step->batch->width; n++)
        step->exponents[n] -= word_barrier(step->chosen[n] & ~step->dummy) & (step->negative | 1);
    step->steps_left--;
}

/* A mask. A larger degree has a kernel more often; the coin refuses just that excess over the least degree. */
static inline uint64_t toss_coin(const batch_step *step, shake *draws)
{
    uint64_t toss[2], heads = step->chosen[0];
    if (step->batch->width == 1)
        return heads;
    toss[0] = shake_squeeze(draws, 8);
    toss[1] = shake_squeeze(draws, 8);
    for (size_t n = 1; n < step->batch->width; n++)
        heads |= step->chosen[n] & words_less(toss, ACTION_DEGREES[step->batch->first + n].coin, 2);
    return heads;
}

#endif
