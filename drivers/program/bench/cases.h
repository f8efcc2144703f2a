/* The listed cases of flag bench. */
#ifndef DRIVERS_BENCH_CASES_H
#define DRIVERS_BENCH_CASES_H

#include "case.h"

/* Where a case runs unless it is asked for by its full name. */
typedef enum Suite { ON_GPU = 1, ON_HOST = 2, IN_QUICK = 4 } Suite;

int listed_count(void);
BenchCase listed_case(int k);
Suite listed_suites(int k);

/* The variant of FLAG's own that takes the place of the peer, or NULL. */
const Variant *bench_baseline(const BenchCase *bench);

bool bench_is_mixed(const BenchCase *bench);

#endif
