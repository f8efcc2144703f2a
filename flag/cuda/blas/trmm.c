/* TRMM by GEMM. cuBLAS's own is a chain of slow launches along the triangle, which few columns do
   not hide. So this recurses on halves, down to a triangle that is cheap to multiply as a square.
 */
#include "backend/layout.h"
#include "backend/split.h"
#include "trmm_small.h"

enum {
    /* Our own kernel reads the triangle anew for each column. */
    MOST_SMALL_COLUMNS = 384,

    /* cuBLAS takes a triangle up to this order in one launch. */
    MOST_CUBLAS_ORDER = 128,

    /* The zeros of a square up to this size cost less than the launches for its halves. */
    MOST_SQUARE_ORDER = 1024,
    MOST_SQUARE_WORK = 1 << 30,

    /* Between these orders a square is faster for many columns too, in strips that the L2 cache
       holds. */
    LEAST_STRIP_ORDER = 64,
    MOST_STRIP_ORDER = 256,
    LEAST_STRIP_COLUMNS = 8192,
    STRIP_BYTES = 16 << 20
};

static flag_op product(const flag_op *op, flag_view a, flag_view b, double beta, flag_view c)
{
    return (flag_op){
        .kind = OP_GEMM, .alpha = op->alpha, .a = a, .b = b, .beta = flag_value(beta), .c = c};
}

static FLAG_Error as_square(flag_device *device, const flag_op *op)
{
    const size_t bytes = (flag_dense_bytes(op->a) + 255) / 256 * 256;
    char *data = flag_gpu_allocate(device, MEMORY_SCRATCH, bytes + flag_dense_bytes(op->c));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_view square = flag_packed_in_order(data, op->a);
    const flag_view old = flag_packed_in_order(data + bytes, op->c);
    const flag_view ones = op->unit_diagonal ? flag_diagonal(square) : (flag_view){0};
    const flag_steps steps = {{{.kind = OP_FILL, .alpha = flag_value(0.0), .c = square},
                               {.kind = OP_COPY, .a = op->a, .c = square, .region = op->region},
                               {.kind = OP_FILL, .alpha = flag_value(1.0), .c = ones},
                               {.kind = OP_COPY, .a = op->c, .c = old},
                               product(op, square, old, 0.0, op->c)}};
    const FLAG_Error error = flag_run_steps(device, &steps);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

static FLAG_Error in_strips(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const FLAG_Dim width = STRIP_BYTES / (c.m * flag_type_size(c.type)) / LARGE_TILE * LARGE_TILE;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim j = 0; j < c.n && error == FLAG_SUCCESS; j += width) {
        flag_op strip = *op;
        strip.c = flag_block(c, 0, j, c.m, flag_min(width, c.n - j));
        error = as_square(device, &strip);
    }
    return error;
}

static flag_op part_of(const flag_op *op, FLAG_Dim first, FLAG_Dim order)
{
    flag_op part = *op;
    part.a = flag_block(op->a, first, first, order, order);
    part.c = flag_block(op->c, first, 0, order, op->c.n);
    return part;
}

FLAG_Error flag_gpu_trmm(flag_device *device, const flag_op *op)
{
    const FLAG_Dim m = op->c.m, n = op->c.n;
    if (device->kernels != FLAG_KERNELS_CUBLAS && m <= MOST_SMALL_TRMM_ORDER &&
        n <= MOST_SMALL_COLUMNS && !flag_gpu_avoids_double(device, op->c.type))
        return flag_gpu_small_trmm(device, op);
    if (device->kernels != FLAG_KERNELS_CUBLAS && n >= LEAST_STRIP_COLUMNS &&
        m >= LEAST_STRIP_ORDER && m <= MOST_STRIP_ORDER)
        return in_strips(device, op);
    if (device->kernels == FLAG_KERNELS_CUBLAS || m <= MOST_CUBLAS_ORDER || n == 1)
        return flag_gpu_cublas(device, op);
    if (m <= MOST_SQUARE_ORDER && m * m * n <= MOST_SQUARE_WORK)
        return as_square(device, op);

    /* The half that takes the other's rows goes first. */
    const FLAG_Dim half = (m / 2 + LARGE_TILE - 1) / LARGE_TILE * LARGE_TILE;
    const flag_op top = part_of(op, 0, half), bottom = part_of(op, half, m - half);
    const flag_view below = flag_block(op->a, half, 0, m - half, half),
                    above = flag_block(op->a, 0, half, half, m - half);
    const flag_steps lower = {{bottom, product(op, below, top.c, 1.0, bottom.c), top}},
                     upper = {{top, product(op, above, bottom.c, 1.0, top.c), bottom}};
    return flag_run_steps(device, op->region == REGION_LOWER ? &lower : &upper);
}
