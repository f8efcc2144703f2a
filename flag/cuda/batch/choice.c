/* Which code runs an operation on a batch. Small members share a launch. Large ones take turns
   with the kernels for one matrix. */
#include "batch.h"

#include "backend/sylvester.h"
#include "cuda/givens/sequences.h"
#include "cuda/ldl/kernels.h"
#include "cuda/solvers/ldl_blocks.h"
#include "cuda/spectral/kernels.h"

/* One thread may have to go along a whole row or column. */
static bool is_small(flag_view v, FLAG_Dim count)
{
    enum {
        LONGEST = 1 << 14,
        ELEMENTS_PER_TURN = 1 << 15
    }; /* that a block takes in the time of a launch */
    return flag_max(v.m, v.n) <= LONGEST && v.m * v.n <= ELEMENTS_PER_TURN * count;
}

static bool shares_a_launch(const flag_op *op)
{
    enum { MANY_MEMBERS = 64 }; /* which fill the device with a block each */
    const FLAG_Dim count = op->c.count;
    return count >= MANY_MEMBERS ||
           (is_small(op->a, count) && is_small(op->b, count) && is_small(op->c, count));
}

/* A kind that has no entry takes its members in turn. */
static const flag_kernels kernels = {.elementwise = flag_gpu_batch_map,
                                     .of = {
                                         [OP_AMAX] = flag_gpu_batch_reduce,
                                         [OP_ASUM] = flag_gpu_batch_reduce,
                                         [OP_NORM1] = flag_gpu_batch_reduce,
                                         [OP_NORM_FROB] = flag_gpu_batch_reduce,
                                         [OP_MAX_ABS] = flag_gpu_batch_reduce,
                                         [OP_MAX_SKEW] = flag_gpu_batch_reduce,
                                         [OP_COLUMN_NORMS] = flag_gpu_batch_reduce,
                                         [OP_COLUMN_DOTS] = flag_gpu_batch_reduce,
                                         [OP_CHECK] = flag_gpu_batch_reduce,
                                         [OP_DOWNDATE] = flag_gpu_batch_downdate,
                                         [OP_SQRT] = flag_gpu_batch_map,
                                     }};

static flag_kernel *const for_any_size[OP_KINDS] = {[OP_CHOL] = flag_gpu_batch_factor,
                                                    [OP_LU] = flag_gpu_batch_factor,
                                                    [OP_QR] = flag_gpu_batch_factor,
                                                    [OP_GEMM] = flag_gpu_batch_product,
                                                    [OP_GEMMT] = flag_gpu_batch_product,
                                                    [OP_SYMM] = flag_gpu_batch_product,
                                                    [OP_SYRK] = flag_gpu_batch_product,
                                                    [OP_SYR2K] = flag_gpu_batch_product,
                                                    [OP_TRMM] = flag_gpu_batch_triangle,
                                                    [OP_TRSM] = flag_gpu_batch_triangle,
                                                    [OP_TRINV] = flag_gpu_batch_triangle,
                                                    [OP_TTMM] = flag_gpu_batch_triangle,
                                                    [OP_PERMUTE] = flag_gpu_batch_swaps,
                                                    [OP_REFLECT] = flag_gpu_batch_reflectors,
                                                    [OP_QR_PIV] = flag_gpu_batch_qr_piv,
                                                    [OP_QR_RANK] = flag_gpu_batch_qr_piv,
                                                    [OP_WEIGH_ROWS] = flag_gpu_weigh_rows,
                                                    [OP_PAD] = flag_gpu_members,
                                                    [OP_PICK] = flag_gpu_members,
                                                    [OP_DIAGONAL_IN_RANGE] = flag_gpu_guard,
                                                    [OP_NEAR_IDENTITY] = flag_gpu_guard,
                                                    [OP_WITHIN] = flag_gpu_guard,
                                                    [OP_GIVENS_ROWS] = flag_gpu_givens_rows,
                                                    [OP_GIVENS_COLUMNS] = flag_gpu_givens_columns,
                                                    [OP_GIVENS_APPLY] = flag_gpu_givens_apply,
                                                    [OP_TO_TRIDIAGONAL] = flag_gpu_to_tridiagonal,
                                                    [OP_TO_BIDIAGONAL] = flag_gpu_to_bidiagonal,
                                                    [OP_CHASE] = flag_gpu_chase,
                                                    [OP_CHASE_APPLY] = flag_gpu_chase_apply,
                                                    [OP_BISECT] = flag_gpu_bisect,
                                                    [OP_TRIDIAGONAL_EVD] = flag_gpu_tridiagonal_evd,
                                                    [OP_BIDIAGONAL_SVD] = flag_gpu_bidiagonal_svd,
                                                    [OP_HEVD] = flag_gpu_small_hevd,
                                                    [OP_SVD] = flag_gpu_small_svd,
                                                    [OP_LDL] = flag_gpu_ldl,
                                                    [OP_LDL_BLOCKS] = flag_gpu_ldl_blocks,
                                                    [OP_SYLVESTER] = flag_gpu_sylvester,
                                                    [OP_TO_HESSENBERG] = flag_gpu_to_hessenberg,
                                                    [OP_ROTATIONS] = flag_gpu_rotations};

static FLAG_Error run(flag_device *device, const flag_op *op)
{
    flag_kernel *for_bands = flag_gpu_for_band_batch(op);
    if (for_bands != NULL)
        return for_bands(device, op);
    if (for_any_size[op->kind] != NULL)
        return for_any_size[op->kind](device, op);
    flag_kernel *kernel = flag_kernel_for(&kernels, op->kind);
    const bool is_batched =
        kernel != NULL && (flag_is_elementwise(op->kind) || shares_a_launch(op));
    return (is_batched ? kernel : flag_gpu_batch_in_turn)(device, op);
}

FLAG_Error flag_gpu_batch(flag_device *device, const flag_op *op)
{
    return flag_gpu_batch_step(device, op, run);
}
