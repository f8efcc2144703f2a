/* Which kernel multiplies the members of a batch. The bounds are measured on an H100, and have an
   entry for each type. A GEMM stays with cuBLAS unless one of ours is clearly the faster. */
#include "blas.h"
#include "cuda/blas/product_split.h"

typedef int by_type[4];

static FLAG_Dim bound(const by_type bounds, const flag_op *op)
{
    return bounds[op->c.type - FLAG_FLOAT];
}

static FLAG_Dim shorter_side(const flag_op *op)
{
    return flag_min(op->c.m, op->c.n);
}

bool flag_gpu_batch_splits(const flag_device *device, const flag_op *op)
{
    if (flag_type_real(op->c.type) != FLAG_FLOAT)
        return false;
    const FLAG_Dim parts = flag_type_is_complex(op->c.type) ? 2 : 1, side = LARGE_TILE / parts;
    const FLAG_Dim least_size = parts == 2 ? 224 : 560;
    const FLAG_Dim tiles = (op->c.m + side - 1) / side * ((op->c.n + side - 1) / side) *
                           op->c.count / (op->kind == OP_SYRK ? 2 : 1);
    return device->kernels == FLAG_KERNELS_AUTO && !device->advice.has_slow_double &&
           flag_min(shorter_side(op), op->a.n) >= least_size &&
           5 * tiles >= (FLAG_Dim)3 * flag_gpu_of(device)->has.multiprocessors &&
           flag_gpu_has_split_product(device, op->c.type);
}

/* With few squares, it pays to share out their depth. With few columns, each is read once anyway.
 */
static bool suits_small_product(const flag_device *device, const flag_op *op, bool has_rival)
{
    static const by_type few = {7, 3, 8, 6};
    enum { LEAST_DEPTH = 24, RIVAL_DEPTH = 400 };
    const FLAG_Dim squares = flag_gpu_squares(op), depth = op->a.n;
    if (depth < LEAST_DEPTH || squares > MOST_SMALL_SQUARES)
        return false;
    if (has_rival && op->c.n == 1)
        return depth < RIVAL_DEPTH && flag_gpu_has_few_squares(device, op, 2);
    if (has_rival && op->c.type == FLAG_DOUBLE_COMPLEX && depth >= RIVAL_DEPTH)
        return flag_gpu_has_few_squares(device, op, 1);
    return flag_gpu_has_few_squares(device, op, 1) ||
           (op->c.n <= NARROW_COLUMNS && squares <= 2 * depth) ||
           (flag_gpu_has_few_squares(device, op, bound(few, op) / (has_rival ? 2 : 1)) &&
            squares <= 3 * depth);
}

static bool fits_staged(const flag_op *op)
{
    return flag_gpu_staged_product_bytes(op) <= (size_t)MOST_STAGED_PRODUCT_BYTES &&
           op->c.m * op->c.n * op->a.n <= MOST_STAGED_MULTIPLICATIONS;
}

/* Many members that are tiny or shallow */
static bool suits_staged(const flag_device *device, const flag_op *op)
{
    static const by_type most_depth = {16, 20, 7, 4}, most_size = {20, 20, 10, 6};
    return !flag_gpu_has_few_squares(device, op, MANY_STAGED_SQUARES) &&
           (op->a.n <= bound(most_depth, op) ||
            flag_max(flag_max(op->c.m, op->c.n), op->a.n) <= bound(most_size, op)) &&
           fits_staged(op);
}

/* A result with few columns, few squares, or a short side */
static bool suits_warps(const flag_device *device, const flag_op *op, bool has_rival)
{
    static const struct {
        by_type thin_depth, brief_depth, side;
    } most[] = {{{300, 150, 350, 200}, {54, 28, 300, 200}, {46, 32, 100, 64}},
                {{300, 150, 150, 80}, {54, 28, 128, 64}, {20, 24, 16, 32}}};
    const FLAG_Dim depth = op->a.n;
    const FLAG_Dim extent =
        flag_max(flag_max(flag_extent(op->a), flag_extent(op->b)), flag_extent(op->c));
    if (extent > INT32_MAX / 2 || flag_max(op->c.m, op->c.n) > INT16_MAX / 2)
        return false;
    return (shorter_side(op) <= THIN_SIDE && depth <= bound(most[has_rival].thin_depth, op)) ||
           (flag_gpu_has_few_squares(device, op, FEW_WARP_SQUARES) &&
            depth <= bound(most[has_rival].brief_depth, op)) ||
           flag_max(shorter_side(op), depth / 2) <= bound(most[has_rival].side, op);
}

/* Whether all narrow tiles run at once, and end before cuBLAS has started */
static bool is_brief(const flag_device *device, const flag_op *op)
{
    enum { SQUARES = 4 * BRIEF_BLOCKS_PER_MULTIPROCESSOR, MOST_DEPTH = 128 };
    return op->a.n <= MOST_DEPTH && flag_gpu_has_few_squares(device, op, SQUARES);
}

/* For two or three deep and narrow members, cuBLAS's routine for batches loses to its own loop. */
static bool is_faster_in_turn(const flag_op *op)
{
    enum { MOST_MEMBERS = 3, LEAST_DEPTH = 600, LEAST_ELEMENTS = 160000, MOST_ELEMENTS = 1000000 };
    const flag_view c = op->c;
    return c.type == FLAG_DOUBLE_COMPLEX && c.count <= MOST_MEMBERS && op->a.n >= LEAST_DEPTH &&
           5 * op->a.n >= 7 * shorter_side(op) && c.m * c.n >= LEAST_ELEMENTS &&
           c.m * c.n <= MOST_ELEMENTS;
}

bool flag_gpu_batch_tiles_fit(const flag_op *op)
{
    const flag_view views[] = {op->a, op->b, op->c};
    for (int k = 0; k < 3; k++)
        if (flag_max(views[k].rs, views[k].cs) > MOST_TILED_STRIDE ||
            flag_max(views[k].m, views[k].n) > INT32_MAX / 2)
            return false;
    return true;
}

/* Warps and the small product widen single precision. Many members that interleave need a kernel
   that takes neighbours together. */
static flag_kernel *kernel_for(const flag_device *device, const flag_op *op)
{
    const bool has_rival = op->region == REGION_ALL && flag_gpu_cublas_takes_batch(op);
    if (!flag_gpu_batch_tiles_fit(op))
        return has_rival ? flag_gpu_cublas : flag_gpu_staged_product;
    flag_kernel *const for_any = fits_staged(op) ? flag_gpu_staged_product : flag_gpu_batch_tiles;
    if (device->kernels != FLAG_KERNELS_AUTO)
        return device->kernels == FLAG_KERNELS_CUBLAS && has_rival ? flag_gpu_cublas : for_any;
    if (op->kind == OP_GEMM && op->region == REGION_ALL && flag_gpu_batch_splits(device, op))
        return flag_gpu_split_product;
    if (suits_staged(device, op))
        return flag_gpu_staged_product;
    const bool widens = !flag_gpu_avoids_double(device, op->c.type);
    if (widens && suits_small_product(device, op, has_rival))
        return flag_gpu_small_product;
    if (flag_is_interleaved(op->a) && !flag_gpu_has_few_squares(device, op, FEW_WARP_SQUARES))
        return for_any;
    if (widens && suits_warps(device, op, has_rival))
        return flag_gpu_warp_product;
    if (has_rival && !is_brief(device, op))
        return is_faster_in_turn(op) ? flag_gpu_batch_in_turn : flag_gpu_cublas;
    return widens ? flag_gpu_batch_tiles : for_any;
}

FLAG_Error flag_gpu_batch_multiply(flag_device *device, const flag_op *op)
{
    return kernel_for(device, op)(device, op);
}
