/* Between CSURF keys y^2 = x^3 + Ax^2 + x and Castryck and Decru's y^2 = x^3 + Bx^2 - x. Constant time. */
#ifndef VELUFORGE_CSIDH_CASTRYCK_DECRU_H
#define VELUFORGE_CSIDH_CASTRYCK_DECRU_H

#include "../field/fp_powers.h"

/* Moves a point of order 2 of y^2 = x^3 + cx^2 + sign*x to the origin, and scales the x term to -sign.
 * Returns a mask: do the roots exist? */
static inline uint64_t move_origin(fp *out, const fp *c, int sign)
{
    fp root, origin, scale;
    fp_from_word(&scale, 4);
    fp_sqr(&root, c);
    (sign > 0 ? fp_sub : fp_add)(&root, &root, &scale);
    uint64_t exists = fp_sqrt(&root, &root);
    exists &= ~fp_is_zero(&root);
    fp_sub(&origin, &root, c);
    fp_half(&origin, &origin);
    fp_mul(&scale, &origin, &root);
    if (sign > 0)
        fp_neg(&scale, &scale);
    exists &= fp_sqrt(&scale, &scale);
    fp_inv(&scale, &scale);
    /* 3*origin + c */
    fp_add(&origin, &origin, &root);
    fp_mul(out, &origin, &scale);
    return exists;
}

#endif
