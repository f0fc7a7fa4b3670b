/* Points and curves, for an instance whose field is not in the public header. */
#ifndef VELUFORGE_CURVE_PRIVATE_TYPES_H
#define VELUFORGE_CURVE_PRIVATE_TYPES_H

typedef struct {
    fe x, z;
} point;

typedef struct {
    fe a24, c24;
} curve;

#endif
