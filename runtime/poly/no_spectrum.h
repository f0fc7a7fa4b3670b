/* In place of word_spectrum.h, for an instance whose steps never ask for a transform. */
#ifndef VELUFORGE_POLY_NO_SPECTRUM_H
#define VELUFORGE_POLY_NO_SPECTRUM_H

#include "poly.h"

#define spectrum_bytes(length) (0 * (uint64_t)(length))

#include "spectrum_memory.h"

#define roots_in(memory, tools, longest_transform) __builtin_trap()
#define roots_fill(tools) __builtin_trap()
#define spectrum_mul(out, a, b) ((void)(out), (void)(a), (void)(b), __builtin_trap())
#define spectrum_join(out, low, high) spectrum_mul(out, low, high)
#define spectrum_dot(out, a, b, count) spectrum_mul(out, a, b)
#define spectrum_coefficients(out, s, start, end, tools) spectrum_mul(out, s, tools)

static inline void spectrum_of(spectrum out, poly a, const poly_tools *tools)
{
    spectrum_mul(out, a, tools);
}

#endif
