/* Which code runs an operation: one of our kernels, or cuBLAS. The bounds come from measurements on
   an H100. Other GPUs use cuBLAS for products unless the caller asks otherwise. */
#include "backend/merged_swaps.h"
#include "backend/split.h"
#include "blas/product_large.h"
#include "blas/product_split.h"
#include "blas/streamed.h"
#include "gpu.h"

enum {
    /* A larger Cholesky leaf is slower, because its tiles share little in the L2 cache. */
    LEAF_SIZE = 8192,
    PORTABLE_LEAF_SIZE = 512,

    /* The tile product counts in an int. */
    MOST_TILED_DEPTH = 1 << 30,

    /* A product with fewer multiplications is over before a tile is. */
    LEAST_TILED_SYRK = 1 << 25,
    LEAST_TILED_GEMM = 1 << 29,

    /* The bounds of the small product, which works on whole tiles of this side */
    SMALL_SIDE = 16,
    MOST_SMALL_ELEMENTS = 1 << 16,
    MOST_SMALL_DEPTH = 1 << 14,
    MOST_SMALL_WORK = 1 << 26,
    MOST_SMALL_DGEMM_WORK = 1 << 25,

    /* In a deep product with a narrow or small result, it matters how the depth is shared out. */
    DEEP = 4096,
    NARROW = 512,
    MOST_GRAM_ORDER = 1024,

    /* The bounds of the streamed products. The second dimension of a grid is short. */
    MOST_STREAMED_COLUMNS = 1 << 20,
    SHALLOW = 96,
    SHALLOW_COMPLEX = 64,
    SHALLOW_GEMMT = 2 * SHALLOW,
    LEAST_THIN_GEMM_ORDER = 1024,
    MOST_THIN_COMPLEX_ORDER = 2048,

    /* The most columns of a thin SYMM: if it is large; if cuBLAS needs a copy; in single precision
     */
    THIN_IF_LARGE = 2 * THIN_COLUMNS,
    THIN_IF_COPIED = 4 * THIN_COLUMNS,
    THIN_IF_SINGLE = 16 * THIN_COLUMNS,

    /* From this order on, large tiles are the faster for a SYR2K that is not shallow. Where
       cuBLAS lacks alignment in double precision, they are from this order and depth on. */
    LEAST_TILED_SYR2K = 4096,
    LEAST_UNALIGNED_SYR2K = 1000,

    /* Below this size in any dimension, splitting into halves costs more than it gains. */
    LEAST_LOW_PRECISION_SIZE = 256,

    /* The same for splitting into bfloat16, whose tiles do not share out their depth */
    LEAST_SPLIT_DEPTH = 128,
    LEAST_SPLIT_SIDE = 256,
    LEAST_SPLIT_TILES = 96,

    /* Fewer right-hand sides do not give each multiprocessor a block of the wide solve. */
    LEAST_WIDE_SIDES = 16384,

    /* With more right-hand sides, the products of a split triangle fill the GPU. */
    MOST_THIN_SIDES = 256,

    /* Rows move faster in the order of memory, once that pays for the launches that find it. */
    LEAST_SCATTERED_SIZE = 2048,
    LEAST_SCATTERED_PIVOTS = 128
};

static bool is_tuned_for(const flag_gpu *gpu)
{
    return gpu->has.large_tiles && gpu->has.fast_double;
}

static bool takes_own(const flag_device *device, bool own_is_faster)
{
    if (device->kernels == FLAG_KERNELS_AUTO)
        return own_is_faster && is_tuned_for(flag_gpu_of(device));
    return device->kernels != FLAG_KERNELS_CUBLAS;
}

flag_advice flag_gpu_advice(const flag_gpu *gpu)
{
    const FLAG_Dim panel_blocks = flag_min(gpu->has.multiprocessors, PANEL_MOST_BLOCKS);
    return (flag_advice){.leaf_size = is_tuned_for(gpu) ? LEAF_SIZE : PORTABLE_LEAF_SIZE,
                         .panel_rows = panel_blocks * PANEL_ROWS_PER_BLOCK,
                         .band_block = 128,
                         .update_size = PANEL_WIDTH,
                         .wy_bytes = 8 << 10,
                         .givens_rank = gpu->has.fast_double ? 64 : 8,
                         .roll_rows = INT64_MAX,
                         .sketch_size = 1000,
                         .two_stage_order = 1536,
                         .stage_bandwidth = 32,
                         .strip_bytes = 128 << 20,
                         .batch_bytes = 128 << 20,
                         .partitions_bands = true,
                         .has_slow_double = !gpu->has.fast_double};
}

/* ---- Products ---- */

static bool takes_low_precision(const flag_device *device, const flag_op *op)
{
    return device->low_precision &&
           flag_min(flag_min(op->c.m, op->c.n), op->a.n) >= LEAST_LOW_PRECISION_SIZE &&
           flag_gpu_low_precision_fits(op);
}

static bool takes_tiles(const flag_device *device, const flag_op *op, bool are_faster)
{
    return op->a.n <= MOST_TILED_DEPTH && takes_own(device, are_faster);
}

static double multiplications(const flag_op *op)
{
    return (double)op->c.m * (double)op->c.n * (double)op->a.n;
}

static bool takes_split_product(const flag_device *device, const flag_op *op)
{
    const FLAG_Dim parts = flag_type_is_complex(op->c.type) ? 2 : 1;
    const FLAG_Dim m = parts * op->c.m, n = parts * op->c.n;
    const FLAG_Dim tiles = m * n / LARGE_TILE / LARGE_TILE / (op->kind == OP_SYRK ? 2 : 1);
    return op->a.n >= LEAST_SPLIT_DEPTH && flag_min(op->c.m, op->c.n) > 1 &&
           takes_own(device, flag_min(m, n) >= LEAST_SPLIT_SIDE && tiles >= LEAST_SPLIT_TILES) &&
           flag_gpu_has_split_product(device, op->c.type);
}

static bool takes_small_product(const flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const double elements = (double)flag_max(c.m, SMALL_SIDE) * (double)flag_max(c.n, SMALL_SIDE);
    const double work = elements * (double)op->a.n * (flag_type_is_complex(c.type) ? 4 : 1);
    const bool is_dgemm = op->kind == OP_GEMM && c.type == FLAG_DOUBLE;
    return device->kernels == FLAG_KERNELS_AUTO && is_tuned_for(flag_gpu_of(device)) &&
           flag_min(c.m, c.n) > 1 && elements <= MOST_SMALL_ELEMENTS &&
           op->a.n <= MOST_SMALL_DEPTH &&
           work <= (is_dgemm ? MOST_SMALL_DGEMM_WORK : MOST_SMALL_WORK);
}

/* Whether each line starts on a pair of elements. If not, cuBLAS loses a third of its speed. */
static bool is_aligned(flag_view v)
{
    return (uintptr_t)v.data % (uintptr_t)(2 * flag_type_size(v.type)) == 0 &&
           flag_max(v.rs, v.cs) % 2 == 0;
}

/* A deep product with a narrow result has few tiles, and cuBLAS leaves their last wave as it is. */
static bool tiles_win_gemm(const flag_op *op)
{
    const FLAG_Dim side = flag_min(op->c.m, op->c.n);
    if (flag_type_real(op->c.type) != FLAG_DOUBLE || side < LARGE_TILE ||
        multiplications(op) < LEAST_TILED_GEMM)
        return false;
    const bool is_narrow = side <= NARROW && flag_max(op->c.m, op->c.n) >= DEEP;
    return !is_aligned(op->a) || !is_aligned(op->b) || !is_aligned(op->c) ||
           (op->c.type == FLAG_DOUBLE && is_narrow && op->a.n >= DEEP && side % LARGE_TILE == 0);
}

static bool takes_streamed(const flag_device *device, const flag_op *op, bool is_faster)
{
    return flag_gpu_runs_as_hopper(device) && takes_tiles(device, op, is_faster) &&
           op->c.m <= MOST_TILED_DEPTH && op->c.n > 1 && op->c.n <= MOST_STREAMED_COLUMNS;
}

static bool takes_shallow_gemm(const flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    return op->a.n <= (flag_type_is_complex(c.type) ? SHALLOW_COMPLEX : SHALLOW) &&
           takes_streamed(device, op, flag_min(c.m, c.n) >= THIN_COLUMNS && c.type != FLAG_COMPLEX);
}

/* In the other types cuBLAS is as fast. */
static bool takes_thin_gemm(const flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const bool fills_tiles =
        2 * c.n > THIN_COLUMNS && flag_min(c.m, op->a.n) >= LEAST_THIN_GEMM_ORDER;
    return c.n <= THIN_COLUMNS && takes_streamed(device, op, fills_tiles && c.type == FLAG_FLOAT);
}

static bool takes_large_product(const flag_device *device, const flag_op *op)
{
    return device->kernels == FLAG_KERNELS_AUTO && is_tuned_for(flag_gpu_of(device)) &&
           flag_gpu_is_large_product(op);
}

FLAG_Error flag_gpu_gemm(flag_device *device, const flag_op *op)
{
    if (op->c.m == 1 && op->c.n == 1)
        return flag_gpu_dot(device, op);
    if (op->a.n == 1)
        return flag_gpu_rank_one(device, op);
    if (takes_low_precision(device, op))
        return flag_gpu_low_precision_product(device, op);
    if (takes_small_product(device, op))
        return flag_gpu_small_product(device, op);
    if (takes_shallow_gemm(device, op))
        return flag_gpu_shallow_product(device, op);
    if (takes_thin_gemm(device, op))
        return flag_gpu_thin_product(device, op);
    if (takes_split_product(device, op))
        return flag_gpu_split_product(device, op);
    if (flag_min(op->c.m, op->c.n) > 1 && takes_tiles(device, op, tiles_win_gemm(op)))
        return flag_gpu_tiled_product(device, op);
    if (takes_large_product(device, op))
        return flag_gpu_large_product(device, op);
    return flag_gpu_cublas(device, op);
}

/* Whether the tiles of a triangle cover little more than its square does. */
static bool fills_tiles(flag_view c)
{
    const FLAG_Dim side = flag_type_is_complex(c.type) ? LARGE_TILE / 2 : LARGE_TILE;
    const FLAG_Dim covered = (c.m + side - 1) / side * side;
    return 2 * covered * (covered + side) <= 5 * c.m * c.m;
}

/* The lower triangle of c := alpha a b + beta c, or the same with the conjugate of a b, through a
   whole product in scratch memory. */
static FLAG_Error through_square(flag_device *device, const flag_op *op, flag_view a, flag_view b,
                                 bool conjugated)
{
    flag_op product = {.kind = OP_GEMM,
                       .alpha = flag_value(1.0),
                       .a = a,
                       .b = b,
                       .beta = flag_value(0.0),
                       .c = flag_dense(NULL, op->c.type, op->c.m, op->c.m)};
    product.c.data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(product.c));
    if (product.c.data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_op steps[] = {
        {.kind = OP_SCALE, .alpha = op->beta, .c = op->c, .region = REGION_LOWER},
        {.kind = OP_AXPY,
         .alpha = op->alpha,
         .a = flag_conj_if(conjugated, product.c),
         .c = op->c,
         .region = REGION_LOWER},
        {.kind = OP_REAL_PART, .c = flag_diagonal(op->c)}};

    FLAG_Error error = flag_gpu_gemm(device, &product);
    for (int k = 0; k < (op->hermitian ? 3 : 2) && error == FLAG_SUCCESS; k++)
        error = flag_gpu_map(device, &steps[k]);
    flag_gpu_release(device, MEMORY_SCRATCH, product.c.data);
    return error;
}

/* SYRK through GEMM, which shares out the depth. cuBLAS conjugates only what it transposes, so this
   may have to form the conjugate. */
static FLAG_Error gram(flag_device *device, const flag_op *op)
{
    const bool flipped = op->hermitian && op->a.conj == flag_is_by_columns(op->a);
    return through_square(device, op, flag_conj_if(flipped, op->a),
                          flag_conj_if(flipped != op->hermitian, flag_transposed(op->a)), flipped);
}

/* The part of a product that gives the m x n block of c at (i, j). */
static flag_op block_of(const flag_op *op, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n)
{
    flag_op part = *op;
    part.a = flag_block(op->a, i, 0, m, op->a.n);
    part.b = flag_block(op->b, 0, j, op->b.m, n);
    part.c = flag_block(op->c, i, j, m, n);
    return part;
}

/* Unless it is shallow, recursion on halves around GEMM. */
FLAG_Error flag_gpu_gemmt(flag_device *device, const flag_op *op)
{
    const FLAG_Dim n = op->c.m, half = (n / 2 + LARGE_TILE - 1) / LARGE_TILE * LARGE_TILE;
    if (op->a.n <= SHALLOW_GEMMT && takes_streamed(device, op, true))
        return flag_gpu_shallow_product(device, op);
    if (n <= MOST_GRAM_ORDER)
        return through_square(device, op, op->a, op->b, false);
    flag_op parts[] = {block_of(op, 0, 0, half, half), block_of(op, half, 0, n - half, half),
                       block_of(op, half, half, n - half, n - half)};
    parts[1].kind = OP_GEMM;
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < 3 && error == FLAG_SUCCESS; k++)
        error = flag_dispatch(device, &parts[k]);
    return error;
}

/* Its tiles are too many to share out their depth, and too few to fill the GPU. */
static bool leaves_tiles_idle(const flag_op *op)
{
    enum { LEAST_ORDER = 641, MOST_ORDER = 800, LEAST_DEPTH = 512 };
    return op->c.type == FLAG_DOUBLE_COMPLEX && op->c.m >= LEAST_ORDER && op->c.m <= MOST_ORDER &&
           op->a.n >= LEAST_DEPTH && op->a.n <= MOST_GRAM_ORDER;
}

FLAG_Error flag_gpu_syrk(flag_device *device, const flag_op *op)
{
    if (op->a.n == 1 && device->kernels != FLAG_KERNELS_CUBLAS)
        return flag_gpu_rank_one(device, op);
    if (takes_low_precision(device, op))
        return flag_gpu_low_precision_product(device, op);
    if (takes_small_product(device, op))
        return flag_gpu_small_product(device, op);
    if (takes_split_product(device, op))
        return flag_gpu_split_product(device, op);
    if (takes_tiles(device, op,
                    fills_tiles(op->c) && !leaves_tiles_idle(op) &&
                        multiplications(op) >= LEAST_TILED_SYRK))
        return flag_gpu_tiled_product(device, op);
    if (device->kernels == FLAG_KERNELS_AUTO && op->c.m <= MOST_GRAM_ORDER && op->a.n >= DEEP)
        return gram(device, op);
    return flag_gpu_cublas(device, op);
}

/* cuBLAS is slow in single precision, and where it needs a copy of the triangle. In double
   precision it is the faster once the tensor cores are the limit. */
static bool thin_wins_symm(const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    const flag_view upper = flag_conj_if(op->hermitian, flag_transposed(a));
    const bool fits_cublas =
        (flag_is_by_columns(a) && !a.conj) || (flag_is_by_columns(upper) && !upper.conj);
    if (flag_type_real(c.type) == FLAG_FLOAT)
        return true;
    if (!fits_cublas && flag_is_by_columns(c))
        return c.n <= THIN_IF_COPIED;
    return c.type == FLAG_DOUBLE ? c.n <= (c.m >= DEEP ? THIN_IF_LARGE : THIN_COLUMNS)
                                 : c.n <= THIN_COLUMNS && c.m <= MOST_THIN_COMPLEX_ORDER;
}

FLAG_Error flag_gpu_symm(flag_device *device, const flag_op *op)
{
    if (op->c.n <= THIN_IF_SINGLE && takes_streamed(device, op, thin_wins_symm(op)))
        return flag_gpu_thin_product(device, op);
    return flag_gpu_cublas(device, op);
}

/* The tile product gives both terms one form. */
static bool has_like_terms(const flag_op *op)
{
    const flag_view a = op->a, b = op->b;
    return a.conj == b.conj && (a.cs < a.rs) == (b.cs < b.rs);
}

static bool tiles_win_syr2k(const flag_op *op)
{
    return op->c.m >= LEAST_TILED_SYR2K || (op->c.type == FLAG_DOUBLE && !is_aligned(op->a) &&
                                            flag_min(op->a.m, op->a.n) >= LEAST_UNALIGNED_SYR2K);
}

/* Our kernels give both terms one alpha. */
FLAG_Error flag_gpu_syr2k(flag_device *device, const flag_op *op)
{
    if (op->hermitian && !flag_scalar_is(op->alpha, op->alpha.re))
        return flag_gpu_cublas(device, op);
    if (takes_small_product(device, op))
        return flag_gpu_small_product(device, op);
    if (op->a.n <= SHALLOW && takes_streamed(device, op, true))
        return flag_gpu_shallow_product(device, op);
    if (has_like_terms(op) && takes_tiles(device, op, tiles_win_syr2k(op)))
        return flag_gpu_tiled_product(device, op);
    return flag_gpu_cublas(device, op);
}

/* ---- Solves ---- */

/* Recursion on halves of the triangle, around GEMM. */
static FLAG_Error split_trsm(flag_device *device, const flag_op *op, FLAG_Dim unit)
{
    return flag_split(device, op, (op->a.m / 2 + unit - 1) / unit * unit, flag_dispatch);
}

static bool takes_thin_solve(const flag_device *device, const flag_op *op)
{
    return flag_gpu_runs_as_hopper(device) && takes_own(device, true) && op->a.m > SMALL_TRIANGLE &&
           op->c.n <= MOST_THIN_SIDES && flag_gpu_thin_trsm_fits(op);
}

/* cuBLAS is no default on any GPU, since it gives NaN if a reciprocal of the diagonal overflows. */
FLAG_Error flag_gpu_trsm(flag_device *device, const flag_op *op)
{
    if (device->kernels == FLAG_KERNELS_CUBLAS)
        return flag_gpu_cublas(device, op);
    if (flag_gpu_trsv_fits(op) && (op->c.n == 1 || op->a.m > SMALL_TRIANGLE))
        return flag_gpu_trsv(device, op);
    if (takes_thin_solve(device, op))
        return flag_gpu_thin_trsm(device, op);
    const FLAG_Dim widest = WIDE_TRIANGLE / (flag_type_is_complex(op->c.type) ? 2 : 1);
    if (op->c.n >= LEAST_WIDE_SIDES)
        return op->a.m <= widest ? flag_gpu_wide_trsm(device, op) : split_trsm(device, op, widest);
    if (op->a.m <= SMALL_TRIANGLE / (flag_gpu_runs_as_hopper(device) ? 1 : 2))
        return flag_gpu_small_trsm(device, op);
    return split_trsm(device, op, SMALL_TRIANGLE / 2);
}

/* ---- Exchanges ---- */

FLAG_Error flag_gpu_permute(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const FLAG_Dim merged = flag_merged_count(op);
    const bool is_large = merged > 1 || flag_min(c.m, c.n) >= LEAST_SCATTERED_SIZE;
    if (is_large && op->a.m >= LEAST_SCATTERED_PIVOTS && flag_gpu_scatter_fits(op))
        return flag_gpu_scatter(device, op);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim s = 0; s < merged && error == FLAG_SUCCESS; s++) {
        const flag_op step = flag_merged_step(op, s);
        error = flag_gpu_gather(device, &step);
    }
    return error;
}
