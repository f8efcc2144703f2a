/* Users' programs that together reach every allocation of the library. Like a variant, each checks
   nothing on its way, and returns the kept status. */
#ifndef TEST_WORKLOAD_H
#define TEST_WORKLOAD_H

#include <flag.h>

enum { ORDER = 6 };

typedef struct answer {
    double parts[2 * 2 * ORDER * ORDER]; /* complex elements, with a gap after each */
} answer;

typedef FLAG_Error workload(answer *result);

workload compute, compute_qr, compute_lstsq, compute_quantile, compute_program, compute_band,
    compute_band_factors, solve_bands, solve_mixed, update_basis, compute_sparse, compute_updates,
    compute_batch, compute_cg, compute_constrained, compute_paths, compute_members, compute_spectra;

#endif
