/* The products of batches, in the forms that their kernels take. The rank updates are one or two
   GEMMs over a triangle. */
#include "backend/chunks.h"
#include "backend/split.h"
#include "blas.h"
#include "cuda/blas/product_split.h"

/* SYR2K in double precision, as measured on an H100 */
enum {
    /* So many real members, or twice as many complex ones, are one GEMM from this order on. */
    FEW_SYR2K_MEMBERS = 3,
    LEAST_FOLDED_DOUBLE_ORDER = 400,

    /* More real ones, and any complex ones, take turns from this order and depth on. */
    LEAST_LONE_SYR2K_SIZE = 1700,
    LEAST_LONE_COMPLEX_SYR2K_SIZE = 1300
};

/* The lower triangle of c := alpha x y' + beta c, with the mirrored term too for OP_SYR2K */
static FLAG_Error update(flag_device *device, flag_op op, flag_op_kind kind, flag_view x,
                         flag_view y)
{
    op.kind = kind;
    op.a = x;
    op.b = flag_conj_if(op.hermitian, flag_transposed(y));
    op.region = REGION_LOWER;
    return flag_gpu_batch_multiply(device, &op);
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
    FLAG_Error error = flag_gpu_batch_multiply(device, &product);
    if (error == FLAG_SUCCESS)
        error = flag_run_steps(device, &steps);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

/* In double precision, the triangles of a few deep members have too few tiles. */
static bool is_worth_folding(const flag_device *device, const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    if (flag_type_real(c.type) == FLAG_DOUBLE)
        return a.m >= LEAST_FOLDED_DOUBLE_ORDER && 5 * a.n >= 4 * a.m &&
               c.count <= (FLAG_Dim)FEW_SYR2K_MEMBERS * (flag_type_is_complex(c.type) ? 2 : 1);
    return flag_min(a.m, a.n) >= LEAST_FOLDED_SIZE ||
           (c.type == FLAG_COMPLEX && flag_gpu_batch_splits(device, op));
}

static FLAG_Error update_with_two(flag_device *device, const flag_op *op)
{
    const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->c, 0));
    if (device->kernels != FLAG_KERNELS_AUTO || !is_worth_folding(device, op) ||
        bytes > flag_chunk_bytes(device))
        return update_twice(device, op);
    return flag_in_chunks(device, op, bytes, update_by_folding);
}

/* OP_SYMM as a GEMM with both triangles, in the order of c */
static FLAG_Error multiply_unfolded(flag_device *device, const flag_op *op)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->a));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_view whole = flag_packed(data, op->a);
    flag_op product = *op;
    product.kind = OP_GEMM;
    product.hermitian = false;
    product.a = flag_is_by_columns(op->c) ? whole : flag_transposed(whole);
    FLAG_Error error = flag_gpu_unfold(device, op->a, op->hermitian, product.a);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_batch_multiply(device, &product);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

/* With so many rows and columns, cuBLAS's GEMM makes up for the copy. It is slower at odd sizes,
   but for double complex ones. */
static bool is_worth_unfolding(const flag_device *device, flag_view c)
{
    static const FLAG_Dim least[4][2] = {{750, 750}, {450, 840}, {400, 400}, {300, 300}};
    return device->kernels == FLAG_KERNELS_AUTO &&
           flag_min(c.m, c.n) >= least[c.type - FLAG_FLOAT][(c.m | c.n) % 2];
}

/* With a few columns, a few tiles would each go along all of a long row. */
static bool is_tall(flag_view c)
{
    return flag_type_real(c.type) == FLAG_FLOAT && c.n > NARROW_COLUMNS &&
           c.n <= MOST_LONE_SYMM_COLUMNS && c.m / SYMMETRIC_ROWS_PER_MEMBER >= c.count &&
           c.count > 1;
}

static FLAG_Error multiply_symmetric(flag_device *device, const flag_op *op)
{
    if (is_tall(op->c))
        return flag_gpu_batch_in_turn(device, op);
    const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->a, 0));
    if (bytes <= flag_chunk_bytes(device) &&
        (is_worth_unfolding(device, op->c) || flag_gpu_batch_splits(device, op)))
        return flag_in_chunks(device, op, flag_is_batch(op->a) ? bytes : 0, multiply_unfolded);
    return flag_gpu_batch_multiply(device, op);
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

static FLAG_Dim least_lone_size(const flag_op *op)
{
    if (op->kind == OP_SYR2K && flag_type_is_complex(op->c.type))
        return LEAST_LONE_COMPLEX_SYR2K_SIZE;
    return op->kind == OP_SYR2K && op->c.count > FEW_SYR2K_MEMBERS ? LEAST_LONE_SYR2K_SIZE
                                                                   : LEAST_LONE_UPDATE_SIZE;
}

/* The large tiles for one matrix are the faster once a member fills the device with them. Single
   precision has a split product instead. cuBLAS would copy an interleaved member whole. */
static bool is_large_update(const flag_op *op)
{
    return (op->kind == OP_SYRK || op->kind == OP_SYR2K) &&
           flag_type_real(op->c.type) == FLAG_DOUBLE && !flag_is_interleaved(op->c) &&
           flag_min(op->a.m, op->a.n) >= least_lone_size(op);
}

/* Whether the lines lie too far apart for any kernel that takes all members */
static bool is_out_of_reach(const flag_op *op)
{
    return !flag_gpu_batch_tiles_fit(op) &&
           flag_max(flag_max(op->c.m, op->c.n), op->a.n) > MOST_FAR_SIZE &&
           !flag_gpu_cublas_takes_batch(op);
}

FLAG_Error flag_gpu_batch_product(flag_device *device, const flag_op *op)
{
    const bool is_far = is_out_of_reach(op);
    if ((is_far || flag_min(op->c.m, op->c.n) >= LEAST_REPACKED_ORDER) &&
        flag_gpu_batch_repacks(device, op))
        return flag_gpu_batch_repacked(device, op);
    if (is_far || is_deep(op) || is_large_update(op))
        return flag_gpu_batch_in_turn(device, op);
    switch (op->kind) {
    case OP_GEMMT:
        return update(device, *op, OP_GEMM, op->a, flag_transposed(op->b));
    case OP_SYMM:
        return multiply_symmetric(device, op);
    case OP_SYRK:
        return flag_gpu_batch_splits(device, op) ? flag_gpu_split_product(device, op)
                                                 : update(device, *op, OP_GEMM, op->a, op->a);
    case OP_SYR2K:
        return update_with_two(device, op);
    default:
        return flag_gpu_batch_multiply(device, op);
    }
}
