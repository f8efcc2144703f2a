/* The rank as gelsy has it. */
#ifndef LAPACK_CONDITION_H
#define LAPACK_CONDITION_H

#include "job.h"

/* The order of the largest leading triangle of R whose estimated condition is at most 1 / rcond. A
   triangle with a zero on its diagonal never counts, and otherwise that of order 1 always does.
   After a failure, which the status keeps, the order is of no use. */
int well_conditioned_order(const Routine *routine, FLAG_Obj R, double rcond);

#endif
