/* A block that takes one of several interleaved members uses a fraction of each sector it reads. So
   larger members are copied, a chunk at a time, to where each has its elements together. */
#include "backend/chunks.h"
#include "blas.h"

enum {
    /* Slices serve where a chunk has less than this of each element, if they allow so many times
       the members. */
    LEAST_COPIED_RUN_BYTES = 128,
    LEAST_SLICING_GAIN = 2,

    LEAST_SLICE_DEPTH = 128,
    SLICE_UNIT = 16
};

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

static bool is_product(const flag_op *op)
{
    return op->kind >= OP_GEMM && op->kind <= OP_SYR2K;
}

static bool reads_c(const flag_op *op)
{
    return !is_product(op) || !flag_scalar_is(op->beta, 0.0);
}

static FLAG_Error copy(flag_device *device, flag_view from, flag_view to, flag_region region)
{
    return flag_dispatch(device, &(flag_op){.kind = OP_COPY, .a = from, .c = to, .region = region});
}

static FLAG_Error with_copies(flag_device *device, const flag_op *op, bool of_inputs,
                              flag_kernel *run)
{
    const FLAG_Dim bytes = of_inputs ? copied_bytes(op) : member_bytes(op->c);
    char *const scratch = flag_gpu_allocate(device, MEMORY_SCRATCH, (size_t)(bytes * op->c.count));
    if (scratch == NULL)
        return FLAG_ERROR_MEMORY;
    flag_op packed = *op;
    flag_view *const operands[] = {&packed.a, &packed.b, &packed.c};
    const flag_region parts[] = {read_part(op), REGION_ALL, written_part(op)};
    FLAG_Error error = FLAG_SUCCESS;
    for (size_t k = of_inputs ? 0 : 2, used = 0; k < 3 && error == FLAG_SUCCESS; k++) {
        const flag_view v = *operands[k];
        if (!flag_is_interleaved(v))
            continue;
        *operands[k] = flag_packed(scratch + used, v);
        used += flag_dense_bytes(v);
        if (operands[k] != &packed.c || reads_c(op))
            error = copy(device, v, *operands[k], parts[k]);
    }
    if (error == FLAG_SUCCESS)
        error = run(device, &packed);
    if (error == FLAG_SUCCESS && packed.c.data != op->c.data)
        error = copy(device, packed.c, op->c, written_part(op));
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

static FLAG_Error run_on_copies(flag_device *device, const flag_op *op)
{
    return with_copies(device, op, true, flag_dispatch);
}

static bool is_together(flag_view v)
{
    return member_bytes(v) == 0 && flag_is_batch(v) && v.m > 1 && v.n > 1;
}

/* An operand that is not interleaved may be a chunk of the caller's, in scratch memory too. */
static bool may_be_nested(const flag_op *op)
{
    return is_together(op->a) || is_together(op->b) || is_together(op->c);
}

/* What a member counts for, so that a chunk leaves room for the caller's, or for a symmetric
   product that both copies a square and splits its factors. */
static FLAG_Dim counted_bytes(const flag_device *device, const flag_op *op)
{
    const FLAG_Dim bytes = copied_bytes(op);
    if (may_be_nested(op))
        return 2 * bytes;
    const bool is_symmetric = op->kind == OP_SYMM || op->kind == OP_SYR2K;
    return is_symmetric && flag_gpu_batch_splits(device, op) ? bytes + bytes / 3 : bytes;
}

/* Whether the copies have the scratch memory much to themselves */
static bool is_plain_product(const flag_device *device, const flag_op *op)
{
    return is_product(op) && op->kind != OP_SYMM && !may_be_nested(op) &&
           !flag_gpu_batch_splits(device, op);
}

/* ---- A chunk of a few members still uses a fraction of each sector. A deep product has room for
   more if it copies c once, and a and b in slices of their depth. ---- */

static flag_op slice_of(const flag_op *op, FLAG_Dim first, FLAG_Dim depth)
{
    flag_op slice = *op;
    slice.a = flag_block(op->a, 0, first, op->a.m, depth);
    if (op->kind == OP_SYR2K)
        slice.b = flag_block(op->b, 0, first, op->b.m, depth);
    else if (op->kind != OP_SYRK)
        slice.b = flag_block(op->b, first, 0, depth, op->b.n);
    slice.beta = first == 0 ? op->beta : flag_value(1.0);
    return slice;
}

/* The slices take what c leaves of one and a half chunks, and one at most. */
static FLAG_Error add_slices(flag_device *device, const flag_op *op)
{
    const FLAG_Dim chunk = flag_chunk_bytes(device), k = op->a.n;
    const FLAG_Dim room = flag_min(chunk + chunk / 2 - (FLAG_Dim)flag_dense_bytes(op->c), chunk);
    const FLAG_Dim fitting = room / flag_max(copied_bytes(op) / k * op->c.count, 1);
    const FLAG_Dim most = flag_max(fitting / SLICE_UNIT * SLICE_UNIT, LEAST_SLICE_DEPTH);
    const FLAG_Dim slices = (k + most - 1) / most;
    const FLAG_Dim depth = ((k - 1) / (slices * SLICE_UNIT) + 1) * SLICE_UNIT;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim first = 0; first < k && error == FLAG_SUCCESS; first += depth) {
        const flag_op slice = slice_of(op, first, flag_min(depth, k - first));
        error = flag_in_chunks(device, &slice, copied_bytes(&slice) * chunk / room, run_on_copies);
    }
    return error;
}

static FLAG_Error run_in_slices(flag_device *device, const flag_op *op)
{
    return with_copies(device, op, false, add_slices);
}

static bool is_worth_slicing(const flag_device *device, const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    if (!is_plain_product(device, op) || !flag_is_interleaved(a) || !flag_is_interleaved(c) ||
        a.m == 1 || a.n < (FLAG_Dim)2 * LEAST_SLICE_DEPTH)
        return false;
    const FLAG_Dim members = flag_chunk_size(device, c.count, copied_bytes(op));
    return members * flag_type_size(c.type) < LEAST_COPIED_RUN_BYTES &&
           flag_chunk_size(device, c.count, member_bytes(c)) >= LEAST_SLICING_GAIN * members;
}

bool flag_gpu_batch_repacks(const flag_device *device, const flag_op *op)
{
    const FLAG_Dim most = flag_chunk_bytes(device) * (is_plain_product(device, op) ? 2 : 1);
    return copied_bytes(op) > 0 && (copied_bytes(op) <= most || is_worth_slicing(device, op));
}

FLAG_Error flag_gpu_batch_repacked(flag_device *device, const flag_op *op)
{
    return is_worth_slicing(device, op)
               ? flag_in_chunks(device, op, member_bytes(op->c), run_in_slices)
               : flag_in_chunks(device, op, counted_bytes(device, op), run_on_copies);
}
