/* The transforms that suit the instance. word_spectrum.h has the contracts. */
#ifndef VELUFORGE_POLY_SPECTRUM_H
#define VELUFORGE_POLY_SPECTRUM_H

#include "../lanes/interface.h"

#ifndef FE_HAS_TRANSFORMS
#include "no_spectrum.h"
#elif defined(FE_FILLS_LANES)
#include LANES_SPECTRUM
#else
#include "word_spectrum.h"
#endif

#endif
