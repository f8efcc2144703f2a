/* Which code runs an operation on a batch. Small members share a launch, and a leaf recurses until
   they fit in registers. Large ones take turns with the kernels for one matrix. */
#include "backend/split.h"
#include "batch.h"
#include "schedule/run.h"

static flag_kernel run;

static FLAG_Error run_in_turn(flag_device *device, const flag_op *op)
{
    flag_gpu *gpu = flag_gpu_of(device);
    flag_failure *const record = gpu->failure;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->c.count && error == FLAG_SUCCESS; k++) {
        const flag_op member = flag_member_op(op, k);
        gpu->failure = op->failures != NULL ? &op->failures[k] : record;
        error = flag_dispatch(device, &member);
    }
    gpu->failure = record;
    return error;
}

static FLAG_Error run_leaf(flag_device *device, const flag_op *op, flag_kernel *kernel,
                           FLAG_Dim widest)
{
    if (op->c.n <= widest)
        return kernel(device, op);
    const FLAG_Dim panels = (op->c.n + widest - 1) / widest;
    return flag_split(device, op, flag_min(op->c.m, panels / 2 * widest), run);
}

/* One thread may have to go along a whole row or column. */
static bool is_small(flag_view v)
{
    enum { LONGEST = 1 << 14 };
    return flag_max(v.m, v.n) <= LONGEST && v.m * v.n <= (FLAG_Dim)TALLEST_MEMBER * TALLEST_MEMBER;
}

static bool shares_a_launch(const flag_op *op)
{
    const bool is_held = flag_is_leaf(op->kind) || op->kind == OP_REFLECT;
    return is_small(op->a) && is_small(op->b) && is_small(op->c) &&
           (!is_held || op->c.m <= TALLEST_MEMBER);
}

static FLAG_Error run(flag_device *device, const flag_op *op)
{
    if (flag_is_elementwise(op->kind) || op->kind == OP_SQRT)
        return flag_gpu_batch_map(device, op);
    if (!shares_a_launch(op))
        return run_in_turn(device, op);
    switch (op->kind) {
    case OP_AMAX:
    case OP_ASUM:
    case OP_NORM1:
    case OP_NORM_FROB:
    case OP_MAX_ABS:
    case OP_COLUMN_NORMS:
    case OP_CHECK:
        return flag_gpu_batch_reduce(device, op);
    case OP_GEMM:
    case OP_SYMM:
    case OP_SYRK:
    case OP_SYR2K:
        return flag_gpu_batch_product(device, op);
    case OP_TRMM:
    case OP_TRSM:
        return flag_gpu_batch_triangle(device, op);
    case OP_PERMUTE:
        return flag_gpu_batch_permute(device, op);
    case OP_REFLECT:
        return flag_gpu_batch_reflect(device, op);
    case OP_CHOL:
        return run_leaf(device, op, flag_gpu_batch_chol, WIDEST_BATCH_CHOL);
    case OP_LU:
        return run_leaf(device, op, flag_gpu_batch_lu, flag_gpu_widest_batch_lu(op->c));
    case OP_QR:
        return run_leaf(device, op, flag_gpu_batch_qr, flag_gpu_widest_batch_qr(op->c));
    default:
        return run_in_turn(device, op);
    }
}

static bool can_fail(flag_op_kind kind)
{
    return kind == OP_PERMUTE || kind == OP_CHECK ||
           (flag_is_leaf(kind) && kind != OP_QR && kind != OP_TTMM);
}

/* The members fail into a fresh record each, so that which one is reported does not depend on the
   order in which they run. */
FLAG_Error flag_gpu_batch(flag_device *device, const flag_op *op)
{
    if (!can_fail(op->kind))
        return run(device, op);
    const size_t bytes = (size_t)op->c.count * sizeof(flag_failure);
    flag_op watched = *op;
    watched.failures = flag_gpu_allocate(device, MEMORY_SCRATCH, bytes);
    if (watched.failures == NULL)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error = flag_gpu_check(
        device, cudaMemsetAsync(watched.failures, 0, bytes, flag_gpu_of(device)->stream));
    if (error == FLAG_SUCCESS)
        error = run(device, &watched);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_batch_report(device, op, watched.failures);
    flag_gpu_release(device, MEMORY_SCRATCH, watched.failures);
    return error;
}
