#include "tolerance.h"

#include <math.h>

#include "common/readback.h"

double flag_tolerance(flag_call *call, double tolerance, flag_view a)
{
    if (isnan(tolerance))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "tolerance is NaN");
    if (tolerance >= 0.0)
        return tolerance;
    return 10.0 * sqrt((double)flag_min(a.m, a.n)) * flag_epsilon(a.type);
}

/* The errors in a sum of equal terms do not cancel, and a constant column is nothing unusual. */
double flag_noise(FLAG_Datatype type, FLAG_Dim m)
{
    return fmin(0.5 * (double)m * flag_epsilon(type), 0x1p-4);
}
