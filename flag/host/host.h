/* The parts of the host backend. Every operation runs at once, on the calling thread. */
#ifndef FLAG_HOST_H
#define FLAG_HOST_H

#include "backend/backend.h"

flag_kernel flag_host_map;     /* the element-wise kinds */
flag_kernel flag_host_convert; /* OP_CONVERT */
flag_kernel flag_host_reduce;  /* the reductions */
flag_kernel flag_host_product; /* the products, by BLIS */
flag_kernel flag_host_sqrt;
flag_kernel flag_host_triangle, flag_host_lu; /* the other leaves, by libflame */
flag_kernel flag_host_trsm, flag_host_trinv;  /* for any diagonal, around those two */

/* c := c - a b */
void flag_host_subtract_product(flag_device *device, flag_view a, flag_view b, flag_view c);

/* c := (I - tau v v^H)^H c, where a real pivot stands in the place of v's leading 1. */
void flag_host_reflect(flag_device *device, flag_view v, double _Complex tau, flag_view c);

flag_kernel flag_host_qr, flag_host_qr_steps, flag_host_qr_piv;
bool flag_host_fuses_pivoting(const flag_device *device, const flag_op *op);
flag_kernel flag_host_norms; /* OP_COLUMN_NORMS, OP_COLUMN_DOTS and OP_DOWNDATE */
flag_kernel flag_host_permute, flag_host_check, flag_host_guard;

flag_kernel flag_host_weigh_rows, flag_host_pad, flag_host_pick;

/* OP_GIVENS_ROWS and OP_GIVENS_APPLY; OP_GIVENS_COLUMNS */
flag_kernel flag_host_givens_sweep, flag_host_givens_columns;

/* Whether the FLAG_INT b of an operation tells it to do nothing. */
bool flag_host_skips(const flag_op *op);

/* The banded operations */
flag_kernel flag_host_band_reduce, flag_host_band_gemm, flag_host_band_factor, flag_host_band_sweep,
    flag_host_band_unswap, flag_host_band_solve, flag_host_tridiagonal;
bool flag_host_fuses_band(const flag_device *device, const flag_op *op);

/* The steps of simplex.h, stepwise.h, cg.h and accuracy.h */
FLAG_Error flag_host_accuracy(flag_device *device, const struct flag_accuracy_op *op);
FLAG_Error flag_host_simplex(flag_device *device, const struct flag_simplex_op *op);
FLAG_Error flag_host_stepwise(flag_device *device, const struct flag_stepwise_op *op);
FLAG_Error flag_host_cg(flag_device *device, const struct flag_cg_op *op);
FLAG_Error flag_host_teach(flag_device *device, const struct flag_cg_kernels *kernels,
                           const flag_op *op);

/* Any operation on a batch */
flag_kernel flag_host_batch;

/* LU without libflame. It records no failure. */
flag_kernel flag_host_eliminate;

/* Whether every element on the diagonal has a reciprocal, well within the normal numbers. */
bool flag_host_has_ordinary_pivots(flag_view a);

/* A device with a parent shares its state. */
FLAG_Error flag_host_open_state(flag_device *device);
void flag_host_close_state(flag_device *device);

/* Memory that the device keeps for one operation at a time, or NULL. */
void *flag_host_workspace(flag_device *device, size_t bytes);

const char *flag_host_blis_version(void);

/* Keeps libflame's calls of the BLAS on one thread, whatever the environment tells BLIS. */
void flag_host_serialize_blas(void);

typedef struct flag_host_threads {
    int count;
    bool were_dynamic;
} flag_host_threads;

/* These go around each use of BLIS or libflame, and do not nest. The first gives the threads that
   are worth `work` multiplications, and that OpenMP is sure to deliver. */
flag_host_threads flag_host_take_threads(double work);
void flag_host_return_threads(flag_host_threads threads);

/* The failure that the next wait will give. */
flag_failure *flag_host_failure(flag_device *device);

/* Keeps a numerical failure for the next wait, unless there is an earlier one. */
void flag_host_record(flag_device *device, FLAG_Error code, FLAG_Dim column);

/* Records a failure at the first element of a column that is NaN, or else zero or not positive, as
   `code` demands. Returns whether there is one. */
bool flag_host_record_pivot(flag_device *device, FLAG_Error code, flag_view pivots,
                            FLAG_Dim first_column);

#endif
