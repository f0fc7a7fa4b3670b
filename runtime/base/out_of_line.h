/* For long functions with many callers, which an instance may not need. */
#ifndef VELUFORGE_BASE_OUT_OF_LINE_H
#define VELUFORGE_BASE_OUT_OF_LINE_H

#define OUT_OF_LINE static __attribute__((noinline, unused))

#endif
