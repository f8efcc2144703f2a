/* The host backend's table, with its memory and its clock. */
#include <stdio.h>
#include <time.h>

#include "backend/reflect.h"
#include "backend/sylvester.h"
#include "core/heap.h"
#include "factor/ldl.h"
#include "factor/rotations.h"
#include "host.h"
#include "solvers/ldl_blocks.h"
#include "spectral/kernels.h"

static const flag_advice advice = {.leaf_size = 256,
                                   .band_block = 64,
                                   .update_size = 32,
                                   .wy_bytes = 1 << 10,
                                   .givens_rank = 2,
                                   .roll_rows = 256,
                                   .sketch_size = 256,
                                   .two_stage_order = 4096,
                                   .stage_bandwidth = 32,
                                   .strip_bytes = 2 << 20,
                                   .batch_bytes = 256 << 10};

static FLAG_Error open_cpu(flag_device *device)
{
    device->advice = advice;
    snprintf(device->name, sizeof device->name, "CPU");
    snprintf(device->libraries, sizeof device->libraries, "BLIS %s, libflame",
             flag_host_blis_version());
    return flag_host_open_state(device);
}

static FLAG_Error activate(flag_device *device)
{
    (void)device;
    return FLAG_SUCCESS;
}

static FLAG_Error take_failure(flag_device *device, flag_failure *failure)
{
    flag_failure *first = flag_host_failure(device);
    *failure = *first;
    *first = (flag_failure){.code = FLAG_SUCCESS};
    return FLAG_SUCCESS;
}

static FLAG_Error set_stream(flag_device *device, void *stream)
{
    device->fault = "the host backend has no streams";
    return stream == NULL ? FLAG_SUCCESS : FLAG_ERROR_ARGUMENT;
}

static void *get_stream(const flag_device *device)
{
    (void)device;
    return NULL;
}

/* Work is done by the time it is queued, so lanes have nothing to wait for. */
static FLAG_Error signal_done(flag_device *device, int signal)
{
    (void)device, (void)signal;
    return FLAG_SUCCESS;
}

static FLAG_Error await_done(flag_device *device, const flag_device *other, int signal)
{
    (void)other;
    return signal_done(device, signal);
}

static void *allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    (void)device, (void)memory;
    return flag_heap_can_hold(bytes) ? flag_heap_allocate(bytes) : NULL;
}

static void release(flag_device *device, flag_memory memory, void *data)
{
    (void)device, (void)memory;
    flag_heap_release(data);
}

static FLAG_Error measure(flag_device *device, size_t *free_bytes, size_t *total_bytes)
{
    (void)device;
    *free_bytes = flag_heap_available();
    *total_bytes = flag_heap_total();
    return FLAG_SUCCESS;
}

static int locate(const void *data)
{
    (void)data;
    return DEVICE_HOST;
}

static FLAG_Error move(flag_device *device, flag_direction direction, flag_view host,
                       flag_view resident)
{
    const flag_op copy = {.kind = OP_COPY,
                          .a = direction == UPLOAD ? host : resident,
                          .c = direction == UPLOAD ? resident : host};
    return flag_host_map(device, &copy);
}

static bool mark(flag_device *device, flag_mark *now)
{
    (void)device;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    now->seconds = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    return true;
}

static double elapsed(flag_mark from, flag_mark to)
{
    return to.seconds - from.seconds;
}

static void unmark(flag_mark stamp)
{
    (void)stamp;
}

static void annotate(const char *name)
{
    (void)name;
}

const flag_backend flag_host_backend = {
    .id = FLAG_BACKEND_HOST,
    .name = "host",

    .open = open_cpu,
    .close = flag_host_close_state,
    .activate = activate,
    .wait = take_failure,
    .set_stream = set_stream,
    .get_stream = get_stream,

    .signal = signal_done,
    .await = await_done,

    .allocate = allocate,
    .release = release,
    .measure = measure,
    .locate = locate,
    .move = move,

    .mark = mark,
    .elapsed = elapsed,
    .unmark = unmark,
    .annotate = annotate,

    /* clang-format off */
    .dense = {
        .elementwise = flag_host_map,
        .of = {
            [OP_AMAX] = flag_host_reduce,
            [OP_ASUM] = flag_host_reduce,
            [OP_NORM1] = flag_host_reduce,
            [OP_NORM_FROB] = flag_host_reduce,
            [OP_MAX_ABS] = flag_host_reduce,
            [OP_MAX_SKEW] = flag_host_reduce,
            [OP_COLUMN_SUMS] = flag_host_reduce,
            [OP_COLUMN_MAXIMA] = flag_host_reduce,
            [OP_CONVERT] = flag_host_convert,
            [OP_GEMM] = flag_host_product,
            [OP_GEMMT] = flag_host_product,
            [OP_SYMM] = flag_host_product,
            [OP_SYRK] = flag_host_product,
            [OP_SYR2K] = flag_host_product,
            [OP_TRMM] = flag_host_product,
            [OP_TRSM] = flag_host_trsm,
            [OP_PERMUTE] = flag_host_permute,
            [OP_REFLECT] = flag_reflect,
            [OP_QR_STEPS] = flag_host_qr_steps,
            [OP_QR_PIV] = flag_host_qr_piv,
            [OP_QR_RANK] = flag_host_qr_piv,
            [OP_COLUMN_NORMS] = flag_host_norms,
            [OP_COLUMN_DOTS] = flag_host_norms,
            [OP_DOWNDATE] = flag_host_norms,
            [OP_WEIGH_ROWS] = flag_host_weigh_rows,
            [OP_PAD] = flag_host_pad,
            [OP_PICK] = flag_host_pick,
            [OP_WITHIN] = flag_host_guard,
            [OP_DIAGONAL_IN_RANGE] = flag_host_guard,
            [OP_NEAR_IDENTITY] = flag_host_guard,
            [OP_GIVENS_ROWS] = flag_host_givens_sweep,
            [OP_GIVENS_COLUMNS] = flag_host_givens_columns,
            [OP_GIVENS_APPLY] = flag_host_givens_sweep,
            [OP_TRIDIAGONAL] = flag_host_tridiagonal,
            [OP_CHASE] = flag_host_chase,
            [OP_CHASE_APPLY] = flag_host_chase_apply,
            [OP_BISECT] = flag_host_bisect,
            [OP_TRIDIAGONAL_EVD] = flag_host_tridiagonal_evd,
            [OP_BIDIAGONAL_SVD] = flag_host_bidiagonal_svd,
            [OP_LDL] = flag_host_ldl,
            [OP_LDL_BLOCKS] = flag_host_ldl_blocks,
            [OP_SYLVESTER] = flag_host_sylvester,
            [OP_ROTATIONS] = flag_host_rotations,
            [OP_CHECK] = flag_host_check,
            [OP_SQRT] = flag_host_sqrt,
            [OP_CHOL] = flag_host_triangle,
            [OP_LU] = flag_host_lu,
            [OP_QR] = flag_host_qr,
            [OP_TRINV] = flag_host_trinv,
            [OP_TTMM] = flag_host_triangle,
        }},
    .banded = {
        .elementwise = flag_host_map,
        .of = {
            [OP_NORM1] = flag_host_band_reduce,
            [OP_MAX_ABS] = flag_host_band_reduce,
            [OP_GEMM] = flag_host_band_gemm,
            [OP_UNSWAP] = flag_host_band_unswap,
            [OP_SOLVE] = flag_host_band_solve,
            [OP_CHOL] = flag_host_band_factor,
            [OP_LU] = flag_host_band_factor,
            [OP_QR] = flag_host_band_factor,
            [OP_TRSM] = flag_host_band_sweep,
            [OP_ELIMINATE] = flag_host_band_sweep,
            [OP_REFLECT] = flag_host_band_sweep,
        }},
    /* clang-format on */
    .fuses_band = flag_host_fuses_band,
    .fuses_pivoting = flag_host_fuses_pivoting,

    .batch = flag_host_batch,

    .simplex = flag_host_simplex,
    .stepwise = flag_host_stepwise,
    .cg = flag_host_cg,
    .accuracy = flag_host_accuracy,
    .teach = flag_host_teach,
};
