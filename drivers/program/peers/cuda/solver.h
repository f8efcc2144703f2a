/* What the peers from cuSOLVER share. A routine has a generic interface, which counts in 64 bits,
   and a typed one. Its status stays on the device and costs it no time: a failure shows in the
   residual. */
#ifndef DRIVERS_PEERS_CUDA_SOLVER_H
#define DRIVERS_PEERS_CUDA_SOLVER_H

#include <cusolverDn.h>

#include "plugin.h"

typedef struct Solver {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    cudaStream_t stream;

    cudaDataType type;
    size_t element_bytes;
    int m, n, ld;
    void *A; /* the first member of `matrix` */
    FLAG_Obj matrix;
    FLAG_Dim members;

    void *device_work, *host_work;
    size_t device_bytes, host_bytes; /* for the generic interface */
    int elements;                    /* for the typed one, or -1 if that refuses the matrix */
    int *info;
} Solver;

/* Calls cusolverDn<letter><routine> for the solver's type. */
#define TYPED_CALL(s, routine, ...)                                                                \
    ((s)->type == CUDA_R_32F   ? cusolverDnS##routine(__VA_ARGS__)                                 \
     : (s)->type == CUDA_R_64F ? cusolverDnD##routine(__VA_ARGS__)                                 \
     : (s)->type == CUDA_C_32F ? cusolverDnC##routine(__VA_ARGS__)                                 \
                               : cusolverDnZ##routine(__VA_ARGS__))

/* "cusolver" and the version that is loaded, on which its speed depends much. */
const char *solver_name(void);

/* Each text is the cause of a failure, or NULL. */
const char *solver_failure(cusolverStatus_t status);

/* Starts cuSOLVER for A on FLAG's stream. Even after a failure, the solver goes to solver_close. */
const char *solver_open(Solver *s, FLAG_Obj A);

/* Makes workspace that serves either interface, once the solver holds their needs. */
const char *solver_allocate(Solver *s);

/* The generic interface writes pivots of 64 bits. These make room for them, which goes to cudaFree,
   and copy them to FLAG's integers. */
const char *solver_make_wide_pivots(int64_t **wide, size_t count);
const char *solver_narrow_pivots(const Solver *s, const int64_t *wide, int *pivots, size_t count);

/* Waits for the routine that returned `status`. */
const char *solver_wait(const Solver *s, cusolverStatus_t status);

void solver_close(Solver *s);

#endif
