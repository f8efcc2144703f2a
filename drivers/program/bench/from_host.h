/* The case of flag bench that starts and ends in pageable memory. */
#ifndef DRIVERS_BENCH_HOST_H
#define DRIVERS_BENCH_HOST_H

#include "measure/operation.h"

/* FLAG_Chol on an attached buffer. */
extern const Operation chol_from_host_operation;

/* Makes that the problem's A, and leaves its store to the peer. */
void problem_move_to_host(Problem *problem);
void problem_leave_host(Problem *problem);

#endif
