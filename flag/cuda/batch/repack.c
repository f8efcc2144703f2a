/* A block that takes one of several interleaved members uses a fraction of each sector it reads. So
   larger members are copied, a chunk at a time, to where each has its elements together. */
#include "backend/chunks.h"
#include "blas.h"

static FLAG_Dim member_bytes(flag_view v)
{
    return flag_is_interleaved(v) ? v.m * v.n * flag_type_size(v.type) : 0;
}

static FLAG_Dim copied_bytes(const flag_op *op)
{
    return member_bytes(op->a) + member_bytes(op->b) + member_bytes(op->c);
}

static flag_region written_part(const flag_op *op)
{
    const bool is_whole =
        op->kind == OP_GEMM || op->kind == OP_SYMM || op->kind == OP_TRSM || op->kind == OP_TRMM;
    return is_whole ? REGION_ALL : REGION_LOWER;
}

static flag_region read_part(const flag_op *op)
{
    if (op->kind == OP_SYMM)
        return REGION_LOWER;
    return flag_has_effect(op->kind, READS_TRIANGLE) ? op->region : REGION_ALL;
}

static bool reads_c(const flag_op *op)
{
    const bool has_beta = op->kind >= OP_GEMM && op->kind <= OP_SYR2K;
    return !has_beta || !flag_scalar_is(op->beta, 0.0);
}

static FLAG_Error copy(flag_device *device, flag_view from, flag_view to, flag_region region)
{
    return flag_dispatch(device, &(flag_op){.kind = OP_COPY, .a = from, .c = to, .region = region});
}

static FLAG_Error run_on_copies(flag_device *device, const flag_op *op)
{
    char *const scratch =
        flag_gpu_allocate(device, MEMORY_SCRATCH, (size_t)(copied_bytes(op) * op->c.count));
    if (scratch == NULL)
        return FLAG_ERROR_MEMORY;
    flag_op packed = *op;
    flag_view *const operands[] = {&packed.a, &packed.b, &packed.c};
    const flag_region parts[] = {read_part(op), REGION_ALL, written_part(op)};
    FLAG_Error error = FLAG_SUCCESS;
    for (size_t k = 0, used = 0; k < 3 && error == FLAG_SUCCESS; k++) {
        const flag_view v = *operands[k];
        if (!flag_is_interleaved(v))
            continue;
        *operands[k] = flag_packed(scratch + used, v);
        used += flag_dense_bytes(v);
        if (operands[k] != &packed.c || reads_c(op))
            error = copy(device, v, *operands[k], parts[k]);
    }
    if (error == FLAG_SUCCESS)
        error = flag_dispatch(device, &packed);
    if (error == FLAG_SUCCESS && packed.c.data != op->c.data)
        error = copy(device, packed.c, op->c, written_part(op));
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

bool flag_gpu_batch_repacks(const flag_device *device, const flag_op *op)
{
    return copied_bytes(op) > 0 && copied_bytes(op) <= device->advice.batch_bytes;
}

FLAG_Error flag_gpu_batch_repacked(flag_device *device, const flag_op *op)
{
    return flag_in_chunks(device, op, copied_bytes(op), run_on_copies);
}
