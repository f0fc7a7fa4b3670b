/* Is a curve on the level of its 2-isogeny volcano that this library's keys are on? */
#ifndef VELUFORGE_CSIDH_LEVEL_H
#define VELUFORGE_CSIDH_LEVEL_H

#include "action_tables.h"

#include "../field/fp_powers.h"

/* On the surface A + 2 and A - 2 are both squares; on the floor just one is. */
static inline int check_level(const fp *a)
{
    fp two, above, below;
    fp_from_word(&two, 2);
    fp_addsub(&above, &below, a, &two);
    uint64_t first = fp_is_square(&above), second = fp_is_square(&below);
    return (KEYS_ON_SURFACE ? first & second : first ^ second) ? OK : ERROR_LEVEL;
}

/* For p = 3 mod 8 every supersingular Montgomery curve is on the floor. */
static inline int check_level_of_supersingular(const fp *a)
{
    return FP_MODULUS[0] % 8 == 3 ? OK : check_level(a);
}

#endif
