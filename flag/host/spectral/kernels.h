/* The host's kernels for the steps of eigenvalues and the SVD. */
#ifndef FLAG_HOST_SPECTRAL_KERNELS_H
#define FLAG_HOST_SPECTRAL_KERNELS_H

#include "backend/backend.h"

flag_kernel flag_host_chase;
flag_kernel flag_host_chase_apply;
flag_kernel flag_host_bisect;
flag_kernel flag_host_tridiagonal_evd;
flag_kernel flag_host_bidiagonal_svd;

#endif
