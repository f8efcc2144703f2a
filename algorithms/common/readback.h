/* For algorithms that look at numbers on the CPU, and so wait in any mode. */
#ifndef FLAG_ALGORITHMS_READBACK_H
#define FLAG_ALGORITHMS_READBACK_H

#include <float.h>

#include "core/call.h"

/* Waits, and makes any error that the scope has kept the call's. Returns whether there is none. */
bool flag_catch_up(flag_call *call);

/* Forgets an attempt that failed with `code`, and returns whether there was one. */
bool flag_take_back(flag_call *call, FLAG_Error code);

/* A copy of v in host memory, whose `data` goes to flag_heap_release. Empty if the call fails. */
flag_view flag_read_back(flag_call *call, flag_view v);

/* The same, but a failure that the scope has kept does not fail the call. If that does fail, the
   copy is undefined. */
flag_view flag_fetch(flag_call *call, flag_view v);

/* The value of a real scalar, or NaN if the call fails. */
double flag_read_real(flag_call *call, FLAG_Obj alpha);

/* Zeroed host memory for flag_heap_release, or NULL if the call fails. */
void *flag_host_array(flag_call *call, FLAG_Dim count, size_t size);

/* Between an object of doubles and its columns in host memory. */
void flag_put_doubles(flag_call *call, const double *values, FLAG_Obj A);
void flag_get_doubles(flag_call *call, FLAG_Obj A, double *values);

/* The gap between 1 and the next number. */
static inline double flag_epsilon(FLAG_Datatype type)
{
    return flag_type_real(type) == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON;
}

/* A shorter column may lose digits to underflow. */
static inline double flag_least_safe_norm(FLAG_Datatype type)
{
    return (flag_type_real(type) == FLAG_FLOAT ? FLT_MIN : DBL_MIN) / flag_epsilon(type);
}

#endif
