/* The cases of flag bench --sweep: sizes, shapes, types and layouts that a seed draws, for each
   built-in operation that has a peer. */
#ifndef DRIVERS_BENCH_RANDOM_CASES_H
#define DRIVERS_BENCH_RANDOM_CASES_H

#include "case.h"
#include "operations/catalog.h"

enum { MAX_RANDOM_CASES = 11 * OPERATION_COUNT };

/* Returns how many. They depend on the seed, on `quick`, and on the backend's peers alone. */
int random_cases(uint64_t seed, bool quick, BenchCase cases[static MAX_RANDOM_CASES]);

#endif
