/* Which code runs a product on a batch. The rank updates are one or two GEMMs over a triangle. */
#include "backend/chunks.h"
#include "backend/split.h"
#include "blas.h"

/* What a member may have for shared memory to beat cuBLAS, whose tiles it would not fill. The
   multiplications of a product with a vector have a bound of their own. */
static bool is_tiny(const flag_op *op, bool has_vector)
{
    static const struct {
        FLAG_Dim multiplications[2], depth;
    } most[] = {{{8000, 1700}, 64}, {{9000, 900}, 64}, {{6000, 180}, 64}, {{1000, 100}, 12}};
    const int type = (int)op->c.type - FLAG_FLOAT;
    return op->a.n <= most[type].depth &&
           op->c.m * op->c.n * op->a.n <= most[type].multiplications[has_vector];
}

/* Whether all tiles of the result run at once */
static bool is_brief(const flag_device *device, flag_view c)
{
    const FLAG_Dim side = LARGE_TILE / 2;
    return flag_gpu_is_brief(device, (c.m + side - 1) / side * ((c.n + side - 1) / side) * c.count);
}

static bool is_staged(const flag_device *device, const flag_op *op)
{
    return flag_gpu_staged_product_bytes(op) <= (size_t)MOST_STAGED_PRODUCT_BYTES &&
           op->c.m * op->c.n * op->a.n <= MOST_STAGED_MULTIPLICATIONS &&
           (!is_brief(device, op->c) || op->a.n <= MOST_BRIEF_STAGED_DEPTH);
}

static bool own_is_faster(const flag_device *device, const flag_op *op)
{
    const bool has_vector = flag_min(op->c.m, op->c.n) == 1;
    if (is_brief(device, op->c))
        return op->a.n <= (has_vector ? MOST_BRIEF_STAGED_DEPTH : MOST_BRIEF_TILED_DEPTH);
    if (!is_staged(device, op))
        return false;
    const FLAG_Dim bytes = (FLAG_Dim)flag_gpu_staged_product_bytes(op) * op->c.count;
    return is_tiny(op, has_vector) || (!has_vector && bytes <= MOST_LIGHT_BYTES);
}

static FLAG_Error multiply(flag_device *device, const flag_op *op)
{
    const bool wants_cublas = device->kernels == FLAG_KERNELS_AUTO
                                  ? !own_is_faster(device, op)
                                  : device->kernels == FLAG_KERNELS_CUBLAS;
    if (wants_cublas && op->region == REGION_ALL && flag_gpu_cublas_takes_batch(op))
        return flag_gpu_cublas(device, op);
    return (is_staged(device, op) ? flag_gpu_staged_product : flag_gpu_batch_tiles)(device, op);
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

/* OP_SYR2K from its first term in full, whose transpose is the second */
static FLAG_Error update_by_folding(flag_device *device, const flag_op *op)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->c));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_view term = flag_packed(data, op->c);
    const flag_op add = {
        .kind = OP_AXPY, .alpha = flag_value(1.0), .a = term, .c = op->c, .region = REGION_LOWER};
    flag_op add_mirrored = add;
    add_mirrored.a = flag_conj_if(op->hermitian, flag_transposed(term));
    const flag_op product = {.kind = OP_GEMM,
                             .alpha = op->alpha,
                             .a = op->a,
                             .b = flag_conj_if(op->hermitian, flag_transposed(op->b)),
                             .beta = flag_value(0.0),
                             .c = term};
    const flag_steps steps = {
        {{.kind = OP_SCALE, .alpha = op->beta, .c = op->c, .region = REGION_LOWER},
         add,
         add_mirrored,
         {.kind = OP_REAL_PART, .c = op->hermitian ? flag_diagonal(op->c) : (flag_view){0}}}};
    FLAG_Error error = multiply(device, &product);
    if (error == FLAG_SUCCESS)
        error = flag_run_steps(device, &steps);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

static FLAG_Error update_with_two(flag_device *device, const flag_op *op)
{
    const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->c, 0));
    if (device->kernels != FLAG_KERNELS_AUTO || flag_type_real(op->c.type) != FLAG_FLOAT ||
        flag_min(op->a.m, op->a.n) < LEAST_FOLDED_SIZE || bytes > flag_chunk_bytes(device))
        return update_twice(device, op);
    return flag_in_chunks(device, op, bytes, update_by_folding);
}

/* OP_SYMM as a GEMM with both triangles */
static FLAG_Error multiply_unfolded(flag_device *device, const flag_op *op)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->a));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    flag_op product = *op;
    product.kind = OP_GEMM;
    product.hermitian = false;
    product.a = flag_packed(data, op->a);
    const flag_steps steps = {
        {{.kind = OP_COPY, .a = op->a, .c = product.a, .region = REGION_LOWER},
         {.kind = OP_COPY,
          .a = flag_conj_if(op->hermitian, flag_transposed(op->a)),
          .c = product.a,
          .region = REGION_STRICTLY_UPPER},
         {.kind = OP_REAL_PART, .c = op->hermitian ? flag_diagonal(product.a) : (flag_view){0}},
         product}};
    const FLAG_Error error = flag_run_steps(device, &steps);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

static bool is_thin(const flag_device *device, flag_view c)
{
    return device->kernels == FLAG_KERNELS_AUTO && c.n <= MOST_THIN_SYMM_COLUMNS &&
           c.m >= LEAST_THIN_SYMM_ORDER &&
           c.m * flag_max(c.n, 4) * c.count <= MOST_THIN_SYMM_ELEMENTS && is_brief(device, c);
}

static bool is_tall(flag_view c)
{
    if (c.n == 1)
        return c.m / SYMMETRIC_ROWS_PER_MEMBER >= c.count;
    return c.n > MOST_THIN_SYMM_COLUMNS && c.n <= MOST_LONE_SYMM_COLUMNS &&
           c.m / WIDE_SYMMETRIC_ROWS_PER_MEMBER >= c.count;
}

/* With a few columns, a few tiles would each go along all of a long row. */
static FLAG_Error multiply_symmetric(flag_device *device, const flag_op *op)
{
    if (is_thin(device, op->c))
        return flag_gpu_thin_symm(device, op);
    if (is_tall(op->c))
        return flag_gpu_batch_in_turn(device, op);
    const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->a, 0));
    if (device->kernels != FLAG_KERNELS_AUTO || bytes > flag_chunk_bytes(device) ||
        flag_min(op->c.m, op->c.n) * (flag_type_is_complex(op->c.type) ? 2 : 1) <
            LEAST_UNFOLDED_COLUMNS)
        return multiply(device, op);
    return flag_in_chunks(device, op, flag_is_batch(op->a) ? bytes : 0, multiply_unfolded);
}

/* A product that is much deeper than it has members needs its depth shared out, as the kernels for
 * one matrix do. */
static bool is_deep(const flag_op *op)
{
    const bool is_slow = op->kind != OP_SYMM && flag_type_real(op->c.type) == FLAG_FLOAT &&
                         op->c.m * op->c.n <= (FLAG_Dim)LARGE_TILE * LARGE_TILE;
    const FLAG_Dim slow_depth =
        SINGLE_DEPTH_PER_MEMBER / (flag_type_is_complex(op->c.type) ? 2 : 1);
    return op->a.n / (is_slow ? slow_depth : DEPTH_PER_MEMBER) >= op->c.count;
}

/* The tiles for one matrix have the tensor cores in single precision too. */
static bool is_large_single_syrk(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_SYRK && flag_type_real(op->c.type) == FLAG_FLOAT &&
           !device->advice.has_slow_double && flag_min(op->a.m, op->a.n) >= LEAST_LONE_SYRK_SIZE;
}

FLAG_Error flag_gpu_batch_product(flag_device *device, const flag_op *op)
{
    if (flag_min(op->c.m, op->c.n) >= LEAST_REPACKED_ORDER && flag_gpu_batch_repacks(device, op))
        return flag_gpu_batch_repacked(device, op);
    if (is_deep(op) || is_large_single_syrk(device, op) || op->a.n > INT32_MAX / 2)
        return flag_gpu_batch_in_turn(device, op);
    switch (op->kind) {
    case OP_GEMMT:
        return update(device, *op, OP_GEMM, op->a, flag_transposed(op->b));
    case OP_SYMM:
        return multiply_symmetric(device, op);
    case OP_SYRK:
        return update(device, *op, OP_GEMM, op->a, op->a);
    case OP_SYR2K:
        return update_with_two(device, op);
    default:
        return multiply(device, op);
    }
}
