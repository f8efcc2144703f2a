/* Which code factors the members of a batch. Those that a kernel cannot hold whole recurse, as one
   matrix does, with all members in each step. A few large ones take turns instead. The bounds are
   measured on an H100. */
#include "factor.h"

#include "backend/split.h"

enum {
    /* With fewer members for each multiprocessor, a thread group is the quicker above this order.
     */
    FEW_TINY_MEMBERS = 128,
    QUICK_TINY_ORDER = 4,

    /* QR does without panels up to the first width, or the second if many members are tall. */
    THIN_WIDTH = 4,
    TALL_THIN_WIDTH = 6,
    TALL_THIN_ROWS = 64,
    MANY_THIN_MEMBERS = 64, /* for each multiprocessor */

    /* A leaf shares its multiprocessor only if it can still be this wide. */
    LEAST_SHARING_WIDTH = 32,

    RESERVED_SHARED_BYTES = 1 << 10, /* which CUDA adds to each block */
    WIDTH_UNIT = 8
};

typedef struct leaf {
    flag_kernel *kernel;
    flag_width_limit *widest;

    /* For each type: how many leaves should share a multiprocessor, if there are enough; and the
       rows, for each square of the count, from which members are faster in turn. */
    int sharing[4], rows_for_turns[4];
} leaf;

static const leaf *leaf_for(const flag_op *op)
{
    static const leaf chol = {
        flag_gpu_batch_chol, flag_gpu_widest_batch_chol, {1, 1, 3, 3}, {200, 320, 140, 100}};
    static const leaf lu = {
        flag_gpu_batch_lu, flag_gpu_widest_batch_lu, {2, 2, 2, 2}, {700, 500, 700, 450}};
    static const leaf qr = {
        flag_gpu_batch_qr, flag_gpu_widest_batch_qr, {2, 2, 2, 2}, {300, 330, 400, 400}};
    return op->kind == OP_CHOL ? &chol : op->kind == OP_QR ? &qr : &lu;
}

static bool is_tiny(const flag_device *device, flag_view c)
{
    const FLAG_Dim order = flag_max(c.m, c.n);
    if (c.count < (FLAG_Dim)FEW_TINY_MEMBERS * flag_gpu_of(device)->has.multiprocessors)
        return order <= QUICK_TINY_ORDER;
    return order <= (c.type == FLAG_DOUBLE_COMPLEX ? TINY_DOUBLE_COMPLEX_ORDER : TINY_ORDER);
}

static bool is_thin(const flag_device *device, flag_view c)
{
    const bool are_many =
        c.count >= (FLAG_Dim)MANY_THIN_MEMBERS * flag_gpu_of(device)->has.multiprocessors;
    const FLAG_Dim width = are_many && c.m > TALL_THIN_ROWS ? TALL_THIN_WIDTH : THIN_WIDTH;
    return c.n <= width && c.n < c.m && c.m * c.n * flag_type_size(c.type) <= MOST_THIN_BYTES;
}

/* A leaf waits for its pivots and its memory, which is time for another to compute in. */
static FLAG_Dim widest_leaf(const flag_device *device, const leaf *way, flag_view c)
{
    const size_t bytes =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    const int sharing = way->sharing[c.type - FLAG_FLOAT];
    if (sharing > 1 && c.count > flag_gpu_of(device)->has.multiprocessors) {
        const FLAG_Dim width = way->widest(c, bytes / sharing - RESERVED_SHARED_BYTES);
        if (width >= LEAST_SHARING_WIDTH)
            return width;
    }
    return way->widest(c, bytes);
}

/* The columns that the recursion factors first. The leaves get about the same width. */
static FLAG_Dim left_part(flag_view c, FLAG_Dim widest)
{
    const FLAG_Dim leaves = (c.n + widest - 1) / widest;
    const FLAG_Dim units = (c.n + leaves * WIDTH_UNIT - 1) / (leaves * WIDTH_UNIT);
    return leaves / 2 * flag_min(units * WIDTH_UNIT, widest);
}

/* The same without pivots, where a leaf need not hold the rows below its square. */
static FLAG_Dim unpivoted_part(flag_view c)
{
    return c.m != c.n ? flag_min(c.m, c.n) : (c.n / 2 + WIDTH_UNIT - 1) / WIDTH_UNIT * WIDTH_UNIT;
}

/* The kernels for one matrix widen single precision. */
static bool is_faster_in_turn(const flag_device *device, const leaf *way, flag_view c)
{
    return !flag_gpu_avoids_double(device, c.type) &&
           c.count * c.count <= c.m / way->rows_for_turns[c.type - FLAG_FLOAT];
}

FLAG_Error flag_gpu_batch_factor(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    if (op->shifted)
        return flag_gpu_shifted_lu(device, op);
    if (is_tiny(device, c))
        return flag_gpu_batch_tiny(device, op);
    if (op->kind == OP_QR && is_thin(device, c))
        return flag_gpu_batch_thin_qr(device, op);
    const leaf *way = leaf_for(op);
    const FLAG_Dim widest = widest_leaf(device, way, c);
    if (c.n <= widest)
        return way->kernel(device, op);
    if (op->kind == OP_LU && !op->pivoting)
        return flag_split(device, op, unpivoted_part(c), flag_dispatch);
    if (widest == 0 || is_faster_in_turn(device, way, c))
        return flag_gpu_batch_in_turn(device, op);
    return flag_split(device, op, flag_min(c.m, left_part(c, widest)), flag_dispatch);
}
