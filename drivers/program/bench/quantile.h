/* Median regression for the benchmark. It has no peer, and its variants are the simplex and the
 * interior-point method. */
#ifndef DRIVERS_BENCH_QUANTILE_H
#define DRIVERS_BENCH_QUANTILE_H

#include "measure/operation.h"

extern const Operation quantile_operation;

#endif
