/* The kernels behind the products, solves and reflectors of batches, and the bounds between them.
 */
#ifndef FLAG_GPU_BATCH_BLAS_H
#define FLAG_GPU_BATCH_BLAS_H

#include "batch.h"
#include "bounds.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_GEMM over `region` of c. The first holds whole members in shared memory, and knows OP_SYMM. */
flag_kernel flag_gpu_shelved_product, flag_gpu_batch_tiles;
size_t flag_gpu_shelved_product_bytes(const flag_op *op); /* for one member */

/* A pass through the columns with one triangle of a, or of its adjoint */
typedef struct flag_sweep_pass {
    bool upper, adjoint, unit;
} flag_sweep_pass;

typedef enum flag_sweep_checks {
    CHECKS_NOTHING,
    CHECKS_PIVOTS, /* for a zero or a NaN on the diagonal of a, and for exchanges out of range */
    CHECKS_ALL     /* also that the diagonal and the result are finite */
} flag_sweep_checks;

/* What one launch does to the columns of each member. They start as alpha b, or as those of the
   identity if b has no data. Their rows are exchanged, if there are pivots; they are solved with up
   to two triangles; and they end in c. The exchanges come last if `reversed`. */
typedef struct flag_sweeps {
    flag_op op; /* its `region` is what is read of a */
    flag_view pivots;
    int passes;
    flag_sweep_pass pass[2];
    flag_sweep_checks checks;
    bool multiplies; /* instead of solving */

    /* What is read of b and written of c. Of a Hermitian c, the diagonal is made real. */
    flag_region part;
} flag_sweeps;

/* With the triangles in shared memory, for any number of columns. If c is a, they must fit into
   one block. */
FLAG_Error flag_gpu_shelved_sweeps(flag_device *device, const flag_sweeps *job);
bool flag_gpu_shelved_sweeps_fit(const flag_device *device, const flag_sweeps *job);

/* With the triangles passing by, for a few columns. It solves, and takes all of b and c. */
FLAG_Error flag_gpu_streamed_sweeps(flag_device *device, const flag_sweeps *job);
bool flag_gpu_streamed_sweeps_fit(const flag_sweeps *job);

#ifdef __cplusplus
}
#endif

#endif
