/* The cases of flag bench. */
#ifndef DRIVERS_BENCH_CASES_H
#define DRIVERS_BENCH_CASES_H

#include "measure/operation.h"

/* Where a case runs unless it is asked for by its full name. */
typedef enum Suite { ON_GPU = 1, ON_HOST = 2, IN_QUICK = 4 } Suite;

typedef struct BenchCase {
    const char *name;
    const Operation *operation; /* NULL for the nonlinear program */
    const Variant *variant;
    FLAG_Datatype type;
    FLAG_Uplo uplo;
    FLAG_Dim m, n, nb;
    FLAG_Dim k;         /* the operation's k, or kl and ku of a band, or the members of a batch */
    double floor, goal; /* on an H100, or 0: the peer's time over FLAG's, or FLAG's ms if no peer */
    Suite suites;
} BenchCase;

bool bench_has_peer(const BenchCase *bench);

/* The variant of FLAG's own that takes the place of the peer, or NULL. */
const Variant *bench_baseline(const BenchCase *bench);

bool bench_is_mixed(const BenchCase *bench);

extern const BenchCase bench_cases[]; /* ends with a NULL name */

#endif
