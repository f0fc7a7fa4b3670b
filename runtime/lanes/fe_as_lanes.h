/* Binds field/fe.h to eight independent elements of F_p, one in each lane. */
#ifndef VELUFORGE_LANES_FE_AS_LANES_H
#define VELUFORGE_LANES_FE_AS_LANES_H

/* A unit with this instance keeps every element on a whole vector's boundary. */
#define LANES_ALIGNMENT 64

#include "interface.h"
#include LANES_ELEMENTS

typedef lanes fe;
typedef lanes_acc fe_acc;
#define FE(name) lanes_##name
#define FE_LANES VELUFORGE_LANES

#endif
