/* In place of spectrum.h, for a binding whose steps never ask for a transform. */
#ifndef VELUFORGE_POLY_NO_SPECTRUM_H
#define VELUFORGE_POLY_NO_SPECTRUM_H

#include "poly.h"

typedef struct {
    size_t length;
} spectrum;

#define spectrum_bytes(length) (0 * (uint64_t)(length))
#define spectrum_in(memory, length) (__builtin_trap(), (void)(memory), (spectrum){length})
#define roots_in(memory, tools, longest_transform) __builtin_trap()
#define roots_fill(tools) __builtin_trap()
#define spectrum_of(out, ...) ((void)(out))
#define spectrum_mul(out, a, b) ((void)(out), (void)(a), (void)(b))
#define spectrum_coefficients(out, s, start, end, tools) ((void)(out))

#endif
