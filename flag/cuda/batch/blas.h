/* The kernels behind the products, solves and reflectors of batches, and the bounds between them.
 */
#ifndef FLAG_GPU_BATCH_BLAS_H
#define FLAG_GPU_BATCH_BLAS_H

#include "batch.h"
#include "bounds.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_GEMM over `region` of c, and OP_SYMM. OP_SYR2K is that OP_GEMM with the sum a b + (a b)',
   where a and b' are conjugated alike. The first holds whole members in shared memory. The others
   need tiles that fit, and the second also extents that fit into an int. flag_gpu_small_product
   takes these operations too, with at most MOST_SMALL_SQUARES. */
flag_kernel flag_gpu_staged_product, flag_gpu_warp_product, flag_gpu_batch_tiles;
size_t flag_gpu_staged_product_bytes(const flag_op *op); /* for one member */

/* The squares of 16 x 16 that such a product has in all results, by which its kernel is chosen */
static inline FLAG_Dim flag_gpu_squares(const flag_op *op)
{
    const FLAG_Dim down = (op->c.m + 15) / 16, across = (op->c.n + 15) / 16;
    return down * across * op->c.count / (op->region != REGION_ALL && down > 1 ? 2 : 1);
}

static inline bool flag_gpu_has_few_squares(const flag_device *device, const flag_op *op,
                                            FLAG_Dim per_multiprocessor)
{
    return flag_gpu_squares(op) <= flag_gpu_of(device)->has.multiprocessors * per_multiprocessor;
}

/* Both triangles of a matrix from the lower one of a, for fewer than 65536 members */
FLAG_Error flag_gpu_unfold(flag_device *device, flag_view a, bool hermitian, flag_view whole);

/* product_choice.c. Gives those operations to the fastest kernel. If the tiles do not fit their
   strides, they must suit cuBLAS or have no size above MOST_FAR_SIZE. */
flag_kernel flag_gpu_batch_multiply;
bool flag_gpu_batch_tiles_fit(const flag_op *op);

/* Whether a product of this size and type is worth splitting into bfloat16 */
bool flag_gpu_batch_splits(const flag_device *device, const flag_op *op);

/* Whether so few blocks all run at once, so that their latency is what counts */
static inline bool flag_gpu_is_brief(const flag_device *device, FLAG_Dim blocks)
{
    return blocks <=
           (FLAG_Dim)flag_gpu_of(device)->has.multiprocessors * BRIEF_BLOCKS_PER_MULTIPROCESSOR;
}

/* Whether the elements of a member are further apart than the members */
static inline bool flag_is_interleaved(flag_view v)
{
    return flag_is_batch(v) && (v.m == 1 || v.ms < v.rs) && (v.n == 1 || v.ms < v.cs) &&
           v.m * v.n > 1;
}

/* A product or an operation with a triangle, on copies by columns of its interleaved operands, and
   whether it has such operands, of a size that can be copied */
FLAG_Error flag_gpu_batch_repacked(flag_device *device, const flag_op *op);
bool flag_gpu_batch_repacks(const flag_device *device, const flag_op *op);

/* A pass through the columns with one triangle of a, or of its adjoint */
typedef struct flag_sweep_pass {
    bool upper, adjoint, unit;
} flag_sweep_pass;

typedef enum flag_sweep_checks {
    CHECKS_NOTHING,
    CHECKS_PIVOTS, /* for a zero or a NaN on the diagonal of a, and for exchanges out of range */
    CHECKS_ALL     /* also that the diagonal and the result are finite */
} flag_sweep_checks;

typedef struct flag_sweep_rules {
    int passes;
    flag_sweep_pass pass[2];
    bool multiplies;    /* instead of solving */
    bool reversed;      /* the exchanges come last, and from the last to the first */
    bool real_diagonal; /* of c */
    bool repeats;       /* a bad pivot is reported also for a member that has failed before */
    flag_sweep_checks checks;
    flag_region part; /* what is read of b and written of c */
    FLAG_Dim first_column;
} flag_sweep_rules;

/* What one launch does to the columns of each member. They start as alpha b, or as those of the
   identity if b has no data. Their rows are exchanged, if there are pivots; they are solved with up
   to two triangles in `region` of a; and they end in c. */
typedef struct flag_sweeps {
    flag_op op;
    flag_view pivots;
    flag_sweep_rules rules;
} flag_sweeps;

/* Whether a has yet to be factored, for an inverse. That starts a new status. With OP_LU, a is the
   transpose of the matrix, and the pivots are a result. */
static inline bool flag_sweeps_factor(const flag_sweeps *job)
{
    return job->op.kind == OP_LU || job->op.kind == OP_CHOL;
}

/* With the triangles in registers. It solves, and a second pass is an upper one after a lower. It
   alone can factor. */
FLAG_Error flag_gpu_tiny_sweeps(flag_device *device, const flag_sweeps *job);
bool flag_gpu_tiny_sweeps_fit(const flag_sweeps *job);

/* On the tensor cores, for the orders of flag_gpu_small_trsm. It solves, with an alpha of 1, and
   with a lower triangle and then perhaps an upper one. */
FLAG_Error flag_gpu_wide_sweeps(flag_device *device, const flag_sweeps *job);

/* With the triangles in shared memory, for any number of columns. If c is a, they must fit into
   one block. */
FLAG_Error flag_gpu_staged_sweeps(flag_device *device, const flag_sweeps *job);
bool flag_gpu_staged_sweeps_fit(const flag_device *device, const flag_sweeps *job);

/* With the triangles passing by, for a few columns. It solves, and takes all of b and c. */
FLAG_Error flag_gpu_streamed_sweeps(flag_device *device, const flag_sweeps *job);
bool flag_gpu_streamed_sweeps_fit(const flag_sweeps *job);

#ifdef __cplusplus
}
#endif

#endif
