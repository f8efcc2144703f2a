/* The kernels for one matrix are made to span the GPU. Those for batches keep a member within one
   thread block, and so finish a small matrix sooner. The bounds are measured on an H100. */
#include "lone.h"

#include "backend/compact_wy.h"
#include "batch/factor.h"
#include "blas/streamed.h"
#include "factor/reflect_held.h"
#include "factor/unpivoted.h"

enum {
    MOST_ROWS = 256,
    MOST_CHOLESKY_ROWS = 48,
    MOST_LU_ROWS = 56,
    MOST_QR_ROWS = 80,
    MOST_REFLECTORS = 32,
    MOST_REFLECTED_COLUMNS = 1024,

    /* From this order on, a square without pivoting has a faster kernel than either. */
    LEAST_TILED_ORDER = 33
};

/* A batch may hand its members back to the kernels for one matrix. */
static bool may_run_as_batch(const flag_device *device)
{
    return device->kernels == FLAG_KERNELS_AUTO && flag_gpu_runs_as_hopper(device) &&
           !flag_gpu_root(device)->is_in_batch_step;
}

static FLAG_Error run_as_batch(flag_device *device, const flag_op *op)
{
    flag_op one = *op;
    one.c = flag_batch_of_one(op->c);
    if (op->a.data != NULL)
        one.a = flag_batch_of_one(op->a);
    one.first_member = NO_MEMBER;
    return flag_gpu_batch(device, &one);
}

typedef struct leaf {
    flag_kernel *spanning;
    flag_width_limit *widest;
    FLAG_Dim most_rows;
} leaf;

FLAG_Error flag_gpu_lone_leaf(flag_device *device, const flag_op *op)
{
    static const leaf chol = {flag_gpu_lone_chol, flag_gpu_widest_batch_chol, MOST_CHOLESKY_ROWS};
    static const leaf lu = {flag_gpu_lu, flag_gpu_widest_batch_lu, MOST_LU_ROWS};
    static const leaf qr = {flag_gpu_qr, flag_gpu_widest_batch_qr, MOST_QR_ROWS};
    const leaf *way = op->kind == OP_CHOL ? &chol : op->kind == OP_QR ? &qr : &lu;
    const bool is_plain = !op->quiet && !op->shifted && op->b.data == NULL;
    if (!may_run_as_batch(device) || !is_plain)
        return way->spanning(device, op);
    if (op->kind == OP_LU && !op->pivoting && op->c.m == op->c.n && op->c.m >= LEAST_TILED_ORDER &&
        !flag_gpu_avoids_double(device, op->c.type))
        return flag_gpu_unpivoted_lu(device, op);
    if (op->c.m <= way->most_rows &&
        op->c.n <= way->widest(flag_batch_of_one(op->c), HOPPER_SHARED_BYTES))
        return run_as_batch(device, op);
    return way->spanning(device, op);
}

FLAG_Error flag_gpu_lone_reflect(flag_device *device, const flag_op *op)
{
    if (may_run_as_batch(device) && !flag_gpu_holds_reflected(device, op) && op->wy == NULL &&
        !flag_is_prepared(op) && op->c.m <= MOST_ROWS && op->c.n <= MOST_REFLECTED_COLUMNS &&
        op->a.n <= MOST_REFLECTORS)
        return run_as_batch(device, op);
    return flag_gpu_reflect(device, op);
}

/* The kernels for one matrix keep large triangles with few columns. In double precision those go
   to cuBLAS, whose SYMM is slow for a result by rows, and from a lower order on is fast for a
   double complex one by columns. */
static bool multiplies_as_batch(flag_view c)
{
    enum {
        FEW_COLUMNS = 64,
        MANY_COLUMNS = 512,
        LEAST_ORDER = 1000,
        LEAST_COMPLEX_ORDER = 320,
        MOST_BYTES = 64 << 20
    };
    if (c.m * c.m > MOST_BYTES / flag_type_size(c.type))
        return false;
    if (flag_type_real(c.type) == FLAG_DOUBLE && !flag_is_by_columns(c))
        return c.m < LEAST_ORDER || c.n > THIN_COLUMNS;
    if (c.type != FLAG_DOUBLE_COMPLEX)
        return c.m < LEAST_ORDER || c.n > MANY_COLUMNS;
    return c.m < (c.n <= FEW_COLUMNS ? LEAST_ORDER : LEAST_COMPLEX_ORDER);
}

FLAG_Error flag_gpu_lone_symm(flag_device *device, const flag_op *op)
{
    return may_run_as_batch(device) && multiplies_as_batch(op->c) ? run_as_batch(device, op)
                                                                  : flag_gpu_symm(device, op);
}

bool flag_gpu_sweeps_alone(const flag_device *device, flag_view c)
{
    return may_run_as_batch(device) && c.m <= MOST_ROWS;
}
