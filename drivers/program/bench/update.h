/* The cases of flag bench that update a Cholesky factor. */
#ifndef DRIVERS_BENCH_UPDATE_H
#define DRIVERS_BENCH_UPDATE_H

#include "measure/operation.h"

/* FLAG_Chol_update with k columns. */
extern const Operation chol_update_operation;

#endif
