/* The two kernels for OP_HEVD and OP_SVD. The matrix is `alpha.stored`, which is only read, and has
   no more columns than rows. c := the values, a := Z or U, and b := V, as far as those have data.
 */
#ifndef FLAG_GPU_SPECTRAL_SMALL_H
#define FLAG_GPU_SPECTRAL_SMALL_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_JACOBI_ROWS = 4 };

/* What becomes of a member. `is_finite` is said of its elements and its values. */
FLAG_INLINE FLAG_Error flag_gpu_small_outcome(bool is_finite, bool has_converged)
{
    return !is_finite      ? FLAG_ERROR_SINGULAR
           : has_converged ? FLAG_SUCCESS
                           : FLAG_ERROR_NO_CONVERGENCE;
}

/* A thread for each member of so many rows */
flag_kernel flag_gpu_tiny_jacobi;

#ifdef __cplusplus
}
#endif

#endif
