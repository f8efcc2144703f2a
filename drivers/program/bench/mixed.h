/* The cases of flag bench that solve a system in mixed precision. */
#ifndef DRIVERS_BENCH_MIXED_H
#define DRIVERS_BENCH_MIXED_H

#include "measure/operation.h"

/* FLAG_Solve_mixed with one right-hand side. The first two have FLAG's own solve in double
 * precision as their second variant. The last is LU again, and alone has a peer. */
extern const Operation mixed_chol_operation, mixed_lu_operation, mixed_gesv_operation;

#endif
