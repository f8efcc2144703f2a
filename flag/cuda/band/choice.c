/* Which banded operations have a kernel that beats a loop over blocks. The bounds come from
   measurements on an H100. */
#include "cuda/gpu.h"
#include "kernels.h"

/* A step of QR in a window costs its area, and in a loop much the same at any narrow width. */
enum { MOST_QR_AREA = 4096 };

/* The tiles compute in double precision, and the window in that of the elements. */
static bool takes_tiles(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_CHOL && !flag_is_batch(op->c) &&
           !flag_gpu_avoids_double(device, op->c.type) && flag_gpu_tiled_chol_fits(device, op);
}

static bool takes_relay(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_LU && !flag_is_batch(op->c) && flag_gpu_relay_fits(device, op);
}

/* A batch would pay for a sweep by panels once for each member. */
static bool sweeps_together(const flag_op *op)
{
    enum { PANELS_START = 400, COLUMN = 2, ROWS_PER_UNIT = 32 }; /* in times of a panel's column */
    const double n = (double)op->a.n, column = COLUMN + (double)(op->kl + op->ku) / ROWS_PER_UNIT;
    return flag_is_batch(op->c) && flag_gpu_band_sweep_fits(op) &&
           (double)op->c.count * (PANELS_START + n) >= n * column;
}

/* So narrow a band cannot grow harmfully. */
static bool takes_a_thread_each(const flag_op *op)
{
    return flag_is_batch(op->c) && flag_gpu_pivoted_solve_fits(op);
}

bool flag_gpu_fuses_band(const flag_device *device, const flag_op *op)
{
    if (op->kind == OP_SOLVE)
        return takes_a_thread_each(op) || flag_gpu_whole_solve_fits(device, op);
    if (!flag_is_leaf(op->kind))
        return sweeps_together(op) || flag_gpu_band_substitute_fits(device, op);
    if (flag_gpu_window_fits(device, op))
        return op->kind != OP_QR || op->kl * (op->kl + op->ku) <= MOST_QR_AREA;
    return takes_tiles(device, op) || takes_relay(device, op);
}

FLAG_Error flag_gpu_band_factor(flag_device *device, const flag_op *op)
{
    if (flag_gpu_window_fits(device, op))
        return flag_gpu_window(device, op);
    return (op->kind == OP_LU ? flag_gpu_relay : flag_gpu_tiled_chol)(device, op);
}

FLAG_Error flag_gpu_any_band_solve(flag_device *device, const flag_op *op)
{
    if (!op->pivoting)
        return flag_gpu_band_solve(device, op);
    return (takes_a_thread_each(op) ? flag_gpu_pivoted_solve : flag_gpu_whole_solve)(device, op);
}

/* It depends on the order alone, so that a member's method does not depend on the count. */
FLAG_Error flag_gpu_tridiagonal(flag_device *device, const flag_op *op)
{
    return op->c.m <= LONGEST_PIVOTED ? flag_gpu_pivoted_solve(device, op)
                                      : flag_gpu_partitioned_tridiagonal(device, op);
}

/* The element-wise kinds and the norms share the kernels of dense batches, and the partitioned
   solver takes the members in turn. */
flag_kernel *flag_gpu_for_band_batch(const flag_op *op)
{
    static flag_kernel *const kernels[OP_KINDS] = {[OP_GEMM] = flag_gpu_band_gemm,
                                                   [OP_UNSWAP] = flag_gpu_band_unswap,
                                                   [OP_CHOL] = flag_gpu_window,
                                                   [OP_LU] = flag_gpu_window,
                                                   [OP_QR] = flag_gpu_window,
                                                   [OP_TRSM] = flag_gpu_band_sweep,
                                                   [OP_ELIMINATE] = flag_gpu_band_sweep,
                                                   [OP_REFLECT] = flag_gpu_band_sweep};
    if (op->kind == OP_TRIDIAGONAL)
        return flag_gpu_tridiagonal;
    if (op->kind == OP_SOLVE && op->pivoting)
        return flag_gpu_any_band_solve;
    return op->banded ? kernels[op->kind] : NULL;
}
