/* The host's kernels for the kinds of backend/spectral.h. */
#ifndef FLAG_HOST_SPECTRAL_KERNELS_H
#define FLAG_HOST_SPECTRAL_KERNELS_H

#include "backend/backend.h"

#define UNTIL_IT_LANDS __attribute__((weak))

UNTIL_IT_LANDS flag_kernel flag_host_chase;
UNTIL_IT_LANDS flag_kernel flag_host_chase_apply;
UNTIL_IT_LANDS flag_kernel flag_host_bisect;
UNTIL_IT_LANDS flag_kernel flag_host_tridiagonal_evd;
UNTIL_IT_LANDS flag_kernel flag_host_bidiagonal_svd;

#endif
