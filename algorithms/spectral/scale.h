/* Bringing each member into a range in which the stages can square its elements, with nothing read
   back. A member that is in that range already keeps its bits. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_SCALE_H
#define FLAG_ALGORITHMS_SPECTRAL_SCALE_H

#include "job.h"
#include "object/band.h"

typedef struct flag_scale {
    FLAG_Obj norm;        /* the largest magnitude before */
    FLAG_Obj is_moderate; /* a label of ops/members.h */
} flag_scale;

/* Divides the diagonals of `a` that count by their norm, unless that is moderate. A member with a
   NaN or an infinity becomes zero. For one large matrix that fails the call instead, if it may
   wait, and in a small one it just spreads. */
flag_scale flag_scale_into_range(flag_job *job, flag_band a);

/* Takes the eigenvalues or singular values back to the scale of the matrix,
   and records a failure unless they are then finite. */
void flag_scale_back(flag_job *job, const flag_scale *scale, FLAG_Obj values);

/* The same for the solution of a system with the scaled matrix, without the check. */
void flag_scale_solution(flag_job *job, const flag_scale *scale, FLAG_Obj X);

#endif
