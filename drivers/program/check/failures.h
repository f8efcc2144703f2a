/* Checking a variant of a factorization on matrices with a zero pivot. */
#ifndef DRIVERS_FAILURES_H
#define DRIVERS_FAILURES_H

#include "core/list.h"
#include "try/candidate.h"

/* Stops at the first fault. Adds the number of its cases, which is 0 for other operations. */
Finding failures_check(const Candidate *candidate, const List *types, int *cases);

#endif
