/* Backward elimination for the benchmark. It has no peer. */
#ifndef DRIVERS_BENCH_STEPWISE_H
#define DRIVERS_BENCH_STEPWISE_H

#include "measure/operation.h"

extern const Operation stepwise_operation;

#endif
