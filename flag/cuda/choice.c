/* Which code runs a product: a kernel of ours or cuBLAS. The bounds come from measurements on an
   H100. Other GPUs use cuBLAS unless the caller asks otherwise. */
#include "gpu.h"

enum {
    LEAF_SIZE = 8192,
    PORTABLE_LEAF_SIZE = 512,

    /* The tile product counts in an int. */
    MOST_TILED_DEPTH = 1 << 30,

    /* cuBLAS is slow at shallow updates, and at deep ones as fast as the tile product. */
    SHALLOW = 64,
    DEEP = 512,

    /* A triangle this small has too few tiles for the GPU. */
    MOST_GRAM_ORDER = 1024,
    LEAST_GRAM_DEPTH = 4096
};

static bool is_tuned_for(const flag_gpu *gpu)
{
    return gpu->has_large_tiles && gpu->has_fast_double;
}

static bool takes_own(const flag_device *device, bool own_is_faster)
{
    if (device->kernels == FLAG_KERNELS_AUTO)
        return own_is_faster && is_tuned_for(flag_gpu_of(device));
    return device->kernels != FLAG_KERNELS_CUBLAS;
}

FLAG_Dim flag_gpu_leaf_size(const flag_gpu *gpu)
{
    return is_tuned_for(gpu) ? LEAF_SIZE : PORTABLE_LEAF_SIZE;
}

FLAG_Error flag_gpu_gemm(flag_device *device, const flag_op *op)
{
    if (op->c.m == 1 && op->c.n == 1)
        return flag_gpu_dot(device, op);
    return op->a.n == 1 ? flag_gpu_rank_one(device, op) : flag_gpu_cublas(device, op);
}

/* The tiles of a SYRK run in waves, and the last may leave most of the GPU idle. */
static bool tiles_win_syrk(const flag_gpu *gpu, const flag_op *op)
{
    const FLAG_Dim side = flag_type_is_complex(op->c.type) ? LARGE_TILE / 2 : LARGE_TILE;
    const FLAG_Dim rows = (op->c.m + side - 1) / side;
    const FLAG_Dim tiles = rows * (rows + 1) / 2;
    const FLAG_Dim waves = (tiles + gpu->multiprocessors - 1) / gpu->multiprocessors;
    const double busy = (double)tiles / (double)(waves * gpu->multiprocessors);
    return busy >= (op->a.n <= SHALLOW ? 0.5 : op->a.n < DEEP ? 0.55 : 0.9);
}

/* SYRK through GEMM, which shares out the depth. That conjugates only what it transposes, so it may
 * have to form the conjugate. */
static FLAG_Error gram(flag_device *device, const flag_op *op)
{
    const bool flipped = op->hermitian && op->a.conj == flag_is_by_columns(op->a);
    flag_op product = {.kind = OP_GEMM,
                       .alpha = flag_value(1.0),
                       .a = flag_conj_if(flipped, op->a),
                       .b = flag_conj_if(flipped != op->hermitian, flag_transposed(op->a)),
                       .beta = flag_value(0.0),
                       .c = flag_dense(NULL, op->c.type, op->c.m, op->c.m)};
    product.c.data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(product.c));
    if (product.c.data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_op steps[] = {
        {.kind = OP_SCALE, .alpha = op->beta, .c = op->c, .region = REGION_LOWER},
        {.kind = OP_AXPY,
         .alpha = op->alpha,
         .a = flag_conj_if(flipped, product.c),
         .c = op->c,
         .region = REGION_LOWER},
        {.kind = OP_REAL_PART, .c = flag_diagonal(op->c)}};

    FLAG_Error error = flag_gpu_gemm(device, &product);
    for (int k = 0; k < (op->hermitian ? 3 : 2) && error == FLAG_SUCCESS; k++)
        error = flag_gpu_map(device, &steps[k]);
    flag_gpu_release(device, MEMORY_SCRATCH, product.c.data);
    return error;
}

FLAG_Error flag_gpu_syrk(flag_device *device, const flag_op *op)
{
    if (op->a.n == 1 && device->kernels != FLAG_KERNELS_CUBLAS)
        return flag_gpu_rank_one(device, op);
    if (device->kernels == FLAG_KERNELS_AUTO && op->c.m <= MOST_GRAM_ORDER &&
        op->a.n >= LEAST_GRAM_DEPTH)
        return gram(device, op);
    if (op->a.n <= MOST_TILED_DEPTH && takes_own(device, tiles_win_syrk(flag_gpu_of(device), op)))
        return flag_gpu_tiled_syrk(device, op);
    return flag_gpu_cublas(device, op);
}

/* Solves with one half of the triangle, updates the other half's rows by GEMM, and solves those. */
static FLAG_Error split_trsm(flag_device *device, const flag_op *op)
{
    const FLAG_Dim order = op->a.m;
    const FLAG_Dim half =
        (order / 2 + SMALL_TRIANGLE / 2 - 1) / (SMALL_TRIANGLE / 2) * (SMALL_TRIANGLE / 2);
    const bool lower = op->region == REGION_LOWER;
    const FLAG_Dim start[2] = {lower ? 0 : half, lower ? half : 0};
    const FLAG_Dim size[2] = {lower ? half : order - half, lower ? order - half : half};

    flag_op solves[2] = {*op, *op};
    for (int k = 0; k < 2; k++) {
        solves[k].a = flag_block(op->a, start[k], start[k], size[k], size[k]);
        solves[k].c = flag_block(op->c, start[k], 0, size[k], op->c.n);
    }
    solves[1].alpha = flag_value(1.0);
    const flag_op update = {.kind = OP_GEMM,
                            .alpha = flag_value(-1.0),
                            .a = flag_block(op->a, start[1], start[0], size[1], size[0]),
                            .b = solves[0].c,
                            .beta = op->alpha,
                            .c = solves[1].c};

    FLAG_Error error = flag_gpu_trsm(device, &solves[0]);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_cublas(device, &update);
    return error == FLAG_SUCCESS ? flag_gpu_trsm(device, &solves[1]) : error;
}

FLAG_Error flag_gpu_trsm(flag_device *device, const flag_op *op)
{
    if (!takes_own(device, true))
        return flag_gpu_cublas(device, op);
    if (flag_gpu_trsv_fits(op))
        return flag_gpu_trsv(device, op);
    if (op->a.m <= SMALL_TRIANGLE / (flag_gpu_runs_as_hopper(device) ? 1 : 2))
        return flag_gpu_small_trsm(device, op);
    return split_trsm(device, op);
}
