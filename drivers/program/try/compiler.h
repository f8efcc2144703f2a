/* Compiling a user's variant with $CC. */
#ifndef DRIVERS_COMPILER_H
#define DRIVERS_COMPILER_H

#include "core/report.h"
#include "source.h"

enum { MAX_HELPER_FILES = 32 };

/* Builds a shared object from the variant, its shim and the files that it calls, and returns it as
   an open file that has no name. Refuses, with the cause, what does not build. For JSON
   it keeps the compiler's messages as warnings. */
int compiler_build(const Source *source, char *const *helpers, int helper_count, Format format);

#endif
