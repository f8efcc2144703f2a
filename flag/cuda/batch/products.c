/* Which code runs a product on a batch. The rank updates are one or two GEMMs over a triangle. */
#include "blas.h"

static bool fits(const flag_op *op, FLAG_Dim bytes)
{
    return flag_gpu_shelved_product_bytes(op) <= (size_t)bytes;
}

/* Whether all tiles of the result run at once */
static bool is_brief(const flag_device *device, flag_view c)
{
    const FLAG_Dim side = LARGE_TILE / 2;
    const FLAG_Dim tiles = (c.m + side - 1) / side * ((c.n + side - 1) / side);
    return tiles * c.count <= 2 * flag_gpu_of(device)->has.multiprocessors;
}

static FLAG_Error multiply(flag_device *device, const flag_op *op)
{
    const FLAG_Dim depth = op->a.n;
    const bool brief = is_brief(device, op->c);
    const bool own_is_faster = brief
                                   ? depth <= MOST_BRIEF_TILED_DEPTH
                                   : depth <= MOST_TINY_DEPTH && fits(op, MOST_TINY_PRODUCT_BYTES);
    const bool wants_cublas = device->kernels == FLAG_KERNELS_AUTO
                                  ? !own_is_faster
                                  : device->kernels == FLAG_KERNELS_CUBLAS;
    if (wants_cublas && op->region == REGION_ALL && flag_gpu_cublas_takes_batch(op))
        return flag_gpu_cublas(device, op);
    if (fits(op, MOST_SHELVED_PRODUCT_BYTES) && (!brief || depth <= MOST_BRIEF_SHELVED_DEPTH))
        return flag_gpu_shelved_product(device, op);
    return flag_gpu_batch_tiles(device, op);
}

/* The lower triangle of c := alpha x y' + beta c, with the mirrored term too for OP_SYR2K */
static FLAG_Error update(flag_device *device, flag_op op, flag_op_kind kind, flag_view x,
                         flag_view y)
{
    op.kind = kind;
    op.a = x;
    op.b = flag_conj_if(op.hermitian, flag_transposed(y));
    op.region = REGION_LOWER;
    return multiply(device, &op);
}

/* The two terms share their sums if they have the same alpha. */
static FLAG_Error update_twice(flag_device *device, const flag_op *op)
{
    const bool is_real = op->alpha.stored.data == NULL && op->alpha.im == 0.0;
    if ((!op->hermitian || is_real) && op->a.conj == op->b.conj)
        return update(device, *op, OP_SYR2K, op->a, op->b);
    flag_op mirrored = *op;
    mirrored.alpha.im = op->hermitian ? -op->alpha.im : op->alpha.im;
    mirrored.alpha.stored = flag_conj_if(op->hermitian, op->alpha.stored);
    mirrored.beta = flag_value(1.0);
    const FLAG_Error error = update(device, *op, OP_GEMM, op->a, op->b);
    return error == FLAG_SUCCESS ? update(device, mirrored, OP_GEMM, op->b, op->a) : error;
}

FLAG_Error flag_gpu_batch_product(flag_device *device, const flag_op *op)
{
    if (flag_min(op->c.m, op->c.n) >= LEAST_REPACKED_ORDER && flag_gpu_batch_repacks(device, op))
        return flag_gpu_batch_repacked(device, op);
    if (op->a.n / DEPTH_PER_MEMBER >= op->c.count || op->a.n > INT32_MAX / 2)
        return flag_gpu_batch_in_turn(device, op);
    switch (op->kind) {
    case OP_GEMMT:
        return update(device, *op, OP_GEMM, op->a, flag_transposed(op->b));
    case OP_SYRK:
        return update(device, *op, OP_GEMM, op->a, op->a);
    case OP_SYR2K:
        return update_twice(device, op);
    default:
        return multiply(device, op);
    }
}
