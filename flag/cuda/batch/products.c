/* Which code runs a product on a batch. The rank updates are one or two GEMMs over a triangle. */
#include "backend/chunks.h"
#include "blas.h"

static bool is_shelved(const flag_op *op)
{
    return flag_gpu_shelved_product_bytes(op) <= (size_t)MOST_SHELVED_PRODUCT_BYTES;
}

static bool takes_cublas(const flag_device *device, const flag_op *op)
{
    if (op->region != REGION_ALL || !flag_gpu_cublas_takes_batch(op))
        return false;
    return device->kernels == FLAG_KERNELS_AUTO ? !is_shelved(op)
                                                : device->kernels == FLAG_KERNELS_CUBLAS;
}

static FLAG_Error multiply(flag_device *device, const flag_op *op)
{
    if (takes_cublas(device, op))
        return flag_gpu_cublas(device, op);
    return (is_shelved(op) ? flag_gpu_shelved_product : flag_gpu_batch_tiles)(device, op);
}

/* The lower triangle of c := alpha x y' + beta c */
static FLAG_Error update(flag_device *device, flag_op op, flag_view x, flag_view y)
{
    op.kind = OP_GEMM;
    op.a = x;
    op.b = flag_conj_if(op.hermitian, flag_transposed(y));
    op.region = REGION_LOWER;
    return multiply(device, &op);
}

static FLAG_Error update_twice(flag_device *device, const flag_op *op)
{
    flag_op mirrored = *op;
    mirrored.alpha.im = op->hermitian ? -op->alpha.im : op->alpha.im;
    mirrored.alpha.stored = flag_conj_if(op->hermitian, op->alpha.stored);
    mirrored.beta = flag_value(1.0);
    const FLAG_Error error = update(device, *op, op->a, op->b);
    return error == FLAG_SUCCESS ? update(device, mirrored, op->b, op->a) : error;
}

/* OP_SYMM as a GEMM with both triangles */
static FLAG_Error multiply_in_full(flag_device *device, const flag_op *op)
{
    flag_op product = *op;
    product.kind = OP_GEMM;
    product.hermitian = false;
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->a));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    product.a = flag_packed(data, op->a);
    const flag_op steps[] = {{.kind = OP_COPY, .a = op->a, .c = product.a, .region = REGION_LOWER},
                             {.kind = OP_COPY,
                              .a = flag_conj_if(op->hermitian, flag_transposed(op->a)),
                              .c = product.a,
                              .region = REGION_STRICTLY_UPPER},
                             {.kind = OP_REAL_PART, .c = flag_diagonal(product.a)}};
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < (op->hermitian ? 3 : 2) && error == FLAG_SUCCESS; k++)
        error = flag_dispatch(device, &steps[k]);
    if (error == FLAG_SUCCESS)
        error = multiply(device, &product);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

static FLAG_Error multiply_symmetric(flag_device *device, const flag_op *op)
{
    if (is_shelved(op))
        return flag_gpu_shelved_product(device, op);
    const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->a, 0));
    if (bytes > device->advice.batch_bytes / 2)
        return flag_gpu_batch_in_turn(device, op);
    return flag_in_chunks(device, op, flag_is_batch(op->a) ? bytes : 0, multiply_in_full);
}

FLAG_Error flag_gpu_batch_product(flag_device *device, const flag_op *op)
{
    if (op->a.n / DEPTH_PER_MEMBER >= op->c.count || op->a.n > INT32_MAX / 2)
        return flag_gpu_batch_in_turn(device, op);
    switch (op->kind) {
    case OP_GEMMT:
        return update(device, *op, op->a, flag_transposed(op->b));
    case OP_SYMM:
        return multiply_symmetric(device, op);
    case OP_SYRK:
        return update(device, *op, op->a, op->a);
    case OP_SYR2K:
        return update_twice(device, op);
    default:
        return multiply(device, op);
    }
}
