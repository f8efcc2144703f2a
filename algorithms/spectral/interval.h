/* Choosing the eigenpairs whose values lie in an interval. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_INTERVAL_H
#define FLAG_ALGORITHMS_SPECTRAL_INTERVAL_H

#include "job.h"

typedef struct flag_interval {
    double low, high;
    FLAG_Dim *counts; /* for each member of the whole batch */
} flag_interval;

/* l := the first of the n ascending `values` that lie in the interval, and Z := their columns of X,
   each followed by zeros. X and Z are both NULL, or neither. X may have the real type of Z.

   `values` and X are the job's workspace. In a batch they have room for as many more values as l
   has. This waits, and gives the most values that any member has got. */
FLAG_Dim flag_take_interval(flag_job *job, const flag_interval *interval, FLAG_Dim n,
                            FLAG_Obj values, const FLAG_Obj *X, FLAG_Obj l, const FLAG_Obj *Z);

#endif
