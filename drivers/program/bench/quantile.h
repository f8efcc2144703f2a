/* Median regression for the benchmark. It has no peer, and each method is a variant. */
#ifndef DRIVERS_BENCH_QUANTILE_H
#define DRIVERS_BENCH_QUANTILE_H

#include "measure/operation.h"

extern const Operation quantile_operation;
extern const Variant quantile_simplex, quantile_interior;

#endif
