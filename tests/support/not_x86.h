/* Hides the processor from the code under test, once the system headers have seen it. */
#include <stdint.h>
#undef __x86_64__
