/* FLAME/C on FLAG: code that was written for libflame compiles with this header in the place of
   libflame's, and runs on the current context. `pkg-config flag-flame` gives the flags.

   The header defines no symbol of its own, and the FLAG_* calls work on the same objects. */
#ifndef FLAG_FLAME_H
#define FLAG_FLAME_H

/* FLAME/C code counts on these without including them. */
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include "FLAME_blas.h"
#include "FLAME_control.h"
#include "FLAME_equations.h"
#include "FLAME_factor.h"
#include "FLAME_lu.h"
#include "FLAME_object.h"
#include "FLAME_partition.h"
#include "FLAME_pointer.h"
#include "FLAME_program.h"
#include "FLAME_spectral.h"
#include "FLAME_types.h"
#include "FLAME_ut.h"
#include "FLAME_variants.h"

#endif
