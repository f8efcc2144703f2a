/* The thresholds below which a pivot or a singular value counts as zero. */
#ifndef FLAG_ALGORITHMS_TOLERANCE_H
#define FLAG_ALGORITHMS_TOLERANCE_H

#include "core/call.h"

/* A caller's tolerance for the matrix a, or the default for a negative one. Refuses NaN. */
double flag_tolerance(flag_call *call, double tolerance, flag_view a);

/* A bound on the singular values that rounding alone can give a QR factorization with m rows. */
double flag_noise(FLAG_Datatype type, FLAG_Dim m);

#endif
