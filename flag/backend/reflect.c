/* A block of reflectors acts on C as C - V X, as in LAPACK's larfb. Applying them one by one gives

       x_j = tau_j (v_j^H C - the sum over earlier i of v_j^H v_i x_i),

   which is a unit triangular system in the rows of diag(tau) V^H [V C]. So no triangular factor is
   stored or inverted, and a tau of zero needs no care. */
#include "reflect.h"

#include "chunks.h"
#include "compact_wy.h"
#include "reflect_together.h"
#include "reflector_block.h"
#include "split.h"

enum {
    /* V^H V costs as much as updating half as many columns as V has, so few columns get small
       blocks. */
    FEWEST_REFLECTORS = 64,
    MOST_REFLECTORS = 512,

    /* On a GPU, the launches for a short block cost more than that. */
    FEWEST_SHORT_REFLECTORS = 256,
    MOST_SHORT_ROWS = 1 << 16,

    /* A batch fills the device with small blocks. */
    BATCHED_REFLECTORS = 64,

    /* Each of the two parts of the scratch memory takes a share of C's size, within bounds. */
    SCRATCH_SHARE = 32,
    LEAST_SCRATCH_BYTES = 28 << 20,
    MOST_SCRATCH_BYTES = 64 << 20
};

/* Whether C goes on where V ends, within a factorization. One product then serves both. It takes V
   as stored, but in the sums below the diagonal the R on top meets only zeros. Other callers may
   keep a NaN there. */
static bool is_adjoining(const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    return op->below_r && !op->reversed && !a.conj && a.rs == c.rs && a.cs == c.cs &&
           a.ms == c.ms && flag_address(a, 0, a.n) == c.data;
}

/* How many columns of X, or rows of V, fit in a part of the scratch memory */
static FLAG_Dim count_fitting(const flag_op *op)
{
    const FLAG_Dim share = (FLAG_Dim)flag_dense_bytes(flag_member(op->c, 0)) / SCRATCH_SHARE;
    const FLAG_Dim bytes = flag_max(LEAST_SCRATCH_BYTES, flag_min(share, MOST_SCRATCH_BYTES));
    return bytes / (op->a.n * flag_type_size(op->c.type));
}

/* How many of n columns go in one pass, if so many fit */
static FLAG_Dim pass_width(FLAG_Dim n, FLAG_Dim fitting)
{
    const FLAG_Dim passes = (n + fitting - 1) / fitting;
    return passes == 1 ? n : ((n + passes - 1) / passes + 127) / 128 * 128;
}

static FLAG_Error apply_prepared(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const FLAG_Dim k = op->a.n, rows = rows_of_pieces(op);
    const FLAG_Dim width = rows > 0 ? flag_min(c.n, 2 * rows) : pass_width(c.n, count_fitting(op));
    const flag_view y = flag_op_of(FLAG_CONJ_TRANSPOSE, flag_block(op->b, k, 0, c.m, k));
    flag_view all = flag_dense(NULL, c.type, k, width);
    if (!take_scratch(device, &all))
        return FLAG_ERROR_MEMORY;
    reflector_block v = {.device = device,
                         .head = flag_block(op->b, 0, 0, k, k),
                         .tail = flag_block(op->a, k, 0, c.m - k, k)};
    for (FLAG_Dim j = 0; j < c.n; j += width) {
        const FLAG_Dim n = flag_min(width, c.n - j);
        const flag_view x = flag_block(all, 0, 0, k, n);
        multiply(&v, 1.0, y, flag_block(c, 0, j, c.m, n), 0.0, x);
        multiply(&v, -1.0, v.head, x, 1.0, flag_block(c, 0, j, k, n));
        multiply_in_pieces(&v, rows, -1.0, v.tail, x, 1.0, flag_block(c, k, j, c.m - k, n));
    }
    device->backend->release(device, MEMORY_SCRATCH, all.data);
    return v.error;
}

/* A copy of all rows of V halves the number of products, which pays on a GPU. */
static FLAG_Error apply_block(flag_device *device, const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    const FLAG_Dim k = a.n, fitting = count_fitting(op), width = pass_width(c.n, fitting);
    const FLAG_Dim most_copied = device->number == DEVICE_HOST ? 2 * k : fitting;
    const FLAG_Dim copied = a.m <= most_copied ? a.m : k, rest = a.m - copied;

    flag_view all = flag_packed(NULL, flag_block(c, 0, 0, k, k + width + copied));
    if (!take_scratch(device, &all))
        return FLAG_ERROR_MEMORY;
    const flag_view system = flag_block(all, 0, 0, k, k + width);
    const flag_view triangle = flag_block(system, 0, 0, k, k);
    reflector_block v = {.device = device,
                         .head = flag_block(all, 0, system.n, copied, k),
                         .tail = flag_block(a, copied, 0, rest, k)};
    v.head.cs = copied;

    run(&v, (flag_op){.kind = OP_UNIT_LOWER, .a = flag_block(a, 0, 0, copied, k), .c = v.head});
    const bool joins = k > 1 && is_adjoining(op);
    if (k > 1 && !joins)
        project(&v, v.head, v.tail, triangle);
    for (FLAG_Dim j = 0; j < c.n; j += width) {
        const FLAG_Dim n = flag_min(width, c.n - j);
        const flag_view top = flag_block(c, 0, j, copied, n);
        const flag_view bottom = flag_block(c, copied, j, rest, n);
        const flag_view x = flag_block(system, 0, k, k, n);
        const flag_view unscaled = j == 0 && k > 1 ? flag_block(system, 0, 0, k, k + n) : x;
        const flag_view tau = flag_conj_if(!op->reversed, op->b);

        if (joins && j == 0)
            project(&v, flag_block(a, 0, 0, copied, k + n), flag_block(a, copied, 0, rest, k + n),
                    unscaled);
        else
            project(&v, top, bottom, x);
        run(&v, (flag_op){.kind = OP_PRODUCT, .a = tau, .c = unscaled});
        substitute(&v, op->reversed ? REGION_UPPER : REGION_LOWER, triangle, x);
        subtract(&v, x, top, bottom);
    }
    device->backend->release(device, MEMORY_SCRATCH, all.data);
    return v.error;
}

static FLAG_Dim block_size(const flag_device *device, const flag_op *op)
{
    if (flag_is_batch(op->c))
        return BATCHED_REFLECTORS;
    const bool is_short = device->number != DEVICE_HOST && op->a.m <= MOST_SHORT_ROWS;
    FLAG_Dim size = is_short ? FEWEST_SHORT_REFLECTORS : FEWEST_REFLECTORS;
    while (size < MOST_REFLECTORS && size < op->c.n)
        size *= 2;
    return size;
}

static FLAG_Error apply_alone(flag_device *device, const flag_op *op)
{
    const FLAG_Dim elements = op->a.n * (op->a.n + op->c.n + op->c.m);
    return flag_in_chunks(device, op, elements * flag_type_size(op->c.type), apply_block);
}

FLAG_Error flag_reflect(flag_device *device, const flag_op *op)
{
    if (op->wy != NULL)
        return flag_wy_apply(device, op);
    if (flag_is_prepared(op))
        return apply_prepared(device, op);
    const FLAG_Dim count = op->a.n, together = flag_reflectors_together(device, op);
    const FLAG_Dim step = together > 0 ? together : block_size(device, op);
    const FLAG_Dim steps = (count + step - 1) / step;

    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim s = 0; s < steps && error == FLAG_SUCCESS; s++) {
        const FLAG_Dim j = (op->reversed ? steps - 1 - s : s) * step;
        const flag_op part = flag_some_reflectors(op, j, flag_min(step, count - j));
        error = (together > 0 ? flag_reflect_together : apply_alone)(device, &part);
    }
    return error;
}
